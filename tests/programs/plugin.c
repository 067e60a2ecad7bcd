/* A plug-in that computes. With PLUGIN_CALLS_WHILE_LOADING set it starts in its constructor. */
#include <cublas_lazy/cublas_lazy.h>
#include <cublas_v2.h>
#include <stdlib.h>
#include <unistd.h>

static cublasHandle_t handle;

__attribute__((constructor)) static void start(void) {
  if (getenv("PLUGIN_CALLS_WHILE_LOADING") == NULL) return;
  usleep(300000); /* Lets another thread begin choosing, and block on the lock that we hold. */
  cublasCreate(&handle);
}

const char* plugin_cublas_path(void) {
  if (handle == NULL && cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS) return "no handle";
  return cublas_lazy_library_path(CUBLAS_LAZY_LIBRARY_CUBLAS);
}
