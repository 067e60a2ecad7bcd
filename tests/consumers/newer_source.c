/* Written for new headers, and compiled with whichever there are. Also valid C++. */
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <stdio.h>

int main(void) {
  cublasHandle_t handle = NULL;
  float* numbers = NULL;
  const float inputs[] = {6, 7, 0};
  const float one = 1;
  float product = 0;
  if (cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS) return 1;
  cudaMallocAsync((void**)&numbers, sizeof inputs, NULL);
  cublasSetVector_64(3, sizeof(float), inputs, 1, numbers, 1);
  cublasSetEmulationStrategy(handle, CUBLAS_EMULATION_STRATEGY_EAGER);
  const cublasStatus_t status = cublasSgemm_64(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &one,
                                               numbers, 1, numbers + 1, 1, &one, numbers + 2, 1);
  cublasGetVector_64(1, sizeof(float), numbers + 2, 1, &product, 1);
  printf("%s: %g\n", cublasGetStatusString(status), product);
  return 0;
}
