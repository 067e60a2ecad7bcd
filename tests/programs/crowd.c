/* Many threads at work, and prints how many went wrong.
 *
 *   crowd multiply   256 threads multiply in managed memory at once
 *   crowd fork       children are forked while threads make their first call, and later ones
 *   crowd fork-later the same after the first call
 *   crowd compile    12 threads need one kernel, and then the main thread needs another */
#include <cublas_lazy/compat.h>
#include <cublas_v2.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_THREADS = 256, SIDE = 160, CHILDREN = 120 };

static _Atomic int wrong;
static _Atomic int is_over;
static pthread_barrier_t all_ready;
static pthread_t threads[MOST_THREADS];

static int square(cublasHandle_t handle, int side, float* numbers) {
  static const float one = 1;
  static const float zero = 0;
  return (int)cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, numbers, side,
                          numbers, side, &zero, numbers + (size_t)side * (size_t)side, side);
}

static void* multiply(void* unused) {
  cublasHandle_t handle = NULL;
  float* numbers = NULL;
  const size_t count = (size_t)SIDE * SIDE;
  if (cublasCreate(&handle) != 0 ||
      cudaMallocManaged((void**)&numbers, 2 * count * sizeof *numbers, 1) != 0)
    _exit(2);
  for (size_t i = 0; i < count; ++i) numbers[i] = 2;
  pthread_barrier_wait(&all_ready);
  for (int i = 0; i < 20; ++i)
    wrong += square(handle, SIDE, numbers) != 0 || numbers[2 * count - 1] != 4 * SIDE;
  cudaFree(numbers);
  cublasDestroy(handle);
  return unused;
}

/* Passes through every lock of a backend. Only the cpu backend works in a child. */
static int touch_everything(void) {
  static _Thread_local float numbers[2 * 96 * 96];
  cublasHandle_t handle = NULL;
  cudaStream_t stream = NULL;
  void* memory = NULL;
  const dim3 one = {1, 1, 1};
  const int failed =
      cublasCreate(&handle) != 0 || square(handle, 96, numbers) != 0 || cudaMalloc(&memory, 8) != 0;
  cublasSetSmCountTarget(handle, 1);
  cudaStreamCreate(&stream);
  cudaStreamDestroy(stream);
  cudaLaunchKernel(numbers, one, one, NULL, 0, NULL);
  cudaFree(memory);
  cublasDestroy(handle);
  return failed;
}

static void* keep_busy(void* unused) {
  while (!is_over) touch_everything();
  return unused;
}

static void fork_children(void) {
  for (int i = 0; i < CHILDREN; ++i) {
    if (fork() == 0) {
      alarm(20);
      _exit(touch_everything());
    }
    usleep(200);
  }
  is_over = 1;
  int failed = 0;
  for (int status = 0; wait(&status) > 0;) {
    wrong += WIFSIGNALED(status);
    failed += status != 0;
  }
  printf("failed=%d\n", failed);
}

static void* need_double_kernel(void* unused) {
  static double number = 1.5;
  cublasHandle_t handle = NULL;
  wrong += cublasCreate(&handle) != 0;
  pthread_barrier_wait(&all_ready);
  wrong += cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &number, &number, 1, &number, 1,
                       &number, &number, 1) != 0;
  return unused;
}

static void need_float_kernel(void) {
  float numbers[2] = {0};
  cublasHandle_t handle = NULL;
  wrong += cublasCreate(&handle) != 0;
  usleep(300000);
  wrong += square(handle, 1, numbers) != 0;
}

static void run(unsigned count, void* (*work)(void*), void (*meanwhile)(void)) {
  pthread_barrier_init(&all_ready, NULL, count);
  for (unsigned i = 0; i < count; ++i) pthread_create(&threads[i], NULL, work, NULL);
  if (meanwhile != NULL) meanwhile();
  for (unsigned i = 0; i < count; ++i) pthread_join(threads[i], NULL);
}

int main(int count, char** words) {
  if (count != 2) return 2;
  if (strcmp(words[1], "multiply") == 0) run(MOST_THREADS, multiply, NULL);
  if (strcmp(words[1], "fork-later") == 0) wrong += touch_everything();
  if (strncmp(words[1], "fork", 4) == 0) run(3, keep_busy, fork_children);
  if (strcmp(words[1], "compile") == 0) run(12, need_double_kernel, need_float_kernel);
  printf("wrong=%d\n", wrong);
  return 0;
}
