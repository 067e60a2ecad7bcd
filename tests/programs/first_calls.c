/* Many threads make their first call at once. Prints how many calls failed.
 *
 * With an argument, the main thread meanwhile loads that plug-in. */
#include <cublas_lazy/cublas_lazy.h>
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { THREADS = 24 };

static pthread_barrier_t all_ready;
static _Atomic int failures;
static _Atomic int next_thread;
static useconds_t head_start;

static int make_call(int kind) {
  cublasHandle_t handle = NULL;
  void* memory = NULL;
  int number = 0;
  switch (kind % 6) {
    case 0:
      return cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS &&
             cublasDestroy(handle) == CUBLAS_STATUS_SUCCESS;
    case 1: return cudaMalloc(&memory, 16) == cudaSuccess && cudaFree(memory) == cudaSuccess;
    case 2:
      return cublasGetProperty(MAJOR_VERSION, &number) == CUBLAS_STATUS_SUCCESS && number >= 11;
    case 3: return cublas_lazy_available();
    case 4: return cudaGetLastError() == cudaSuccess;
    default:
      /* The test disables this function, so its error races with the other threads' queries. */
      return cudaDeviceReset() == cudaErrorNotSupported &&
             cudaGetLastError() == cudaErrorNotSupported;
  }
}

static void* run(void* unused) {
  const int first = next_thread++;
  pthread_barrier_wait(&all_ready);
  usleep(head_start);
  for (int kind = first; kind < first + 6; ++kind) failures += !make_call(kind);
  return unused;
}

int main(int argc, char** argv) {
  const int loads = argc > 1;
  if (loads) head_start = 100000;
  pthread_t threads[THREADS];
  pthread_barrier_init(&all_ready, NULL, THREADS + 1);
  for (int i = 0; i < THREADS; ++i) pthread_create(&threads[i], NULL, run, NULL);
  pthread_barrier_wait(&all_ready);
  if (loads) failures += dlopen(argv[1], RTLD_NOW) == NULL;
  for (int i = 0; i < THREADS; ++i) pthread_join(threads[i], NULL);
  printf("failures=%d\n", failures);
  return 0;
}
