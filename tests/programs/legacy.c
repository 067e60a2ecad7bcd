/* The legacy API, whose functions return results or nothing, and keep errors for cublasGetError. */
#include <cublas.h>
#include <stdio.h>

int main(void) {
  float host[3] = {2, 3, 4};
  void* memory = NULL;
  printf("init=%d\n", cublasInit());
  if (cublasAlloc(3, sizeof(float), &memory) == CUBLAS_STATUS_SUCCESS) {
    float* device = memory;
    cublasSetVector(3, sizeof(float), host, 1, device, 1);
    cublasSgemm('n', 'T', 1, 1, 1, 10, device, 1, device + 1, 1, 1, device + 2, 1);
    cublasGetVector(3, sizeof(float), device, 1, host, 1);
    printf("gemm=%g %d\n", host[2], cublasGetError());
    cublasFree(memory);
  }
  printf("dot=%g\n", cublasSdot(0, NULL, 1, NULL, 1));
  printf("error=%d\n", cublasGetError());
  printf("error_again=%d\n", cublasGetError());
  return 0;
}
