/* Calls before any of the library's own initialisers can have run, and after all else has ended. */
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <stdio.h>

static cublasHandle_t handle;

__attribute__((constructor(101))) static void before(void) {
  printf("before=%d\n", cublasCreate(&handle));
}

__attribute__((destructor(101))) static void after(void) {
  void* memory = NULL;
  printf("destroy=%d\n", cublasDestroy(handle));
  printf("first_runtime_call=%d\n", cudaMalloc(&memory, 16));
  printf("refused=%d\n", cudaDeviceReset());
}

int main(void) { return 0; }
