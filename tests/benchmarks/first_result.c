/* From the start of the process to the result of one small GEMM. */
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <time.h>

enum { SIZE = 64, ELEMENTS = SIZE * SIZE };

int main(void) {
  static float host[ELEMENTS];
  const float one = 1, zero = 0;
  float* device = NULL;
  cublasHandle_t handle = NULL;
  for (int i = 0; i < ELEMENTS; ++i) host[i] = 2;
  const int fails = cublasCreate(&handle) || cudaMalloc((void**)&device, 2 * sizeof host) ||
                    cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice) ||
                    cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, SIZE, SIZE, SIZE, &one, device,
                                SIZE, device, SIZE, &zero, device + ELEMENTS, SIZE) ||
                    cudaMemcpy(host, device + ELEMENTS, sizeof host, cudaMemcpyDeviceToHost);
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  printf("done=%.6f\n", (double)now.tv_sec + (double)now.tv_nsec / 1e9);
  return fails || host[ELEMENTS - 1] != 4 * SIZE;
}
