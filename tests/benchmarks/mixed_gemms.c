/* From the start of the process to the results of 30 GEMMs of mixed types, shapes and layouts. */
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <time.h>

enum { SHAPES = 10, TYPES = 3, MATRIX_BYTES = 400 << 20 };

static const int shapes[SHAPES][3] = {
    {64, 64, 64},    {256, 256, 256},  {500, 300, 700},   {1024, 1024, 1024}, {4096, 4096, 4096},
    {4096, 1, 4096}, {4096, 16, 4096}, {128, 128, 32768}, {1023, 1025, 511},  {3072, 2048, 768}};
static const cudaDataType types[TYPES] = {CUDA_R_32F, CUDA_R_64F, CUDA_R_16BF};

static cublasStatus_t multiply(cublasHandle_t handle, char* memory, int number) {
  static const float floats[] = {1, 0};
  static const double doubles[] = {1, 0};
  const cudaDataType type = types[number % TYPES];
  const int is_double = type == CUDA_R_64F;
  const int m = shapes[number / TYPES][0], n = shapes[number / TYPES][1],
            k = shapes[number / TYPES][2];
  const int transposes_a = number % 2, transposes_b = number / 2 % 2;
  const void* alpha = is_double ? (const void*)doubles : floats;
  const void* beta = is_double ? (const void*)(doubles + 1) : floats + 1;
  return cublasGemmEx(handle, transposes_a ? CUBLAS_OP_T : CUBLAS_OP_N,
                      transposes_b ? CUBLAS_OP_T : CUBLAS_OP_N, m, n, k, alpha, memory, type,
                      transposes_a ? k : m, memory, type, transposes_b ? n : k, beta,
                      memory + MATRIX_BYTES, type, m,
                      is_double ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}

int main(void) {
  char* memory = NULL;
  cublasHandle_t handle = NULL;
  int fails = cublasCreate(&handle) || cudaMalloc((void**)&memory, (size_t)2 * MATRIX_BYTES) ||
              cudaMemset(memory, 0, MATRIX_BYTES);
  for (int number = 0; number < SHAPES * TYPES && !fails; ++number)
    fails = multiply(handle, memory, number) != CUBLAS_STATUS_SUCCESS;
  fails = fails || cudaDeviceSynchronize();
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  printf("done=%.6f\n", (double)now.tv_sec + (double)now.tv_nsec / 1e9);
  return fails;
}
