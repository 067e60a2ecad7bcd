// Apart from main.cpp, which is slow to compile and so stays the same for every release's headers.
#include <cublas_v2.h>
#include <stddef.h>

int status_of_bad_call(void) {
  cublasHandle_t handle = NULL;
  cublasCreate(&handle);
  return (int)cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, -1, 1, 1, NULL, NULL, 1, NULL, 1, NULL,
                          NULL, 1);
}
