/* A module with one kernel, which it registers as nvcc's code would. */
#include "module.h"

#include <cublas_lazy/cublas_lazy.h>
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the names are nvcc's. */
void** __cudaRegisterFatBinary(void* fat_binary);
void __cudaUnregisterFatBinary(void** module);
void __cudaRegisterFunction(void** module, const char* host, char* device, const char* name,
                            int limit, void* a, void* b, void* c, void* d, void* e);
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream);
int __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared, void* stream);
/* NOLINTEND(bugprone-reserved-identifier) */

static struct {
  int magic;
  int version;
  const char* image;
} fat_binary = {0x466243b1, 1, "no code"};

static void** registered;
static const char kernel = 0;
static const dim3 one = {1, 1, 1};

static void unregister(void) { __cudaUnregisterFatBinary(registered); }

__attribute__((constructor)) static void start(void) {
  registered = __cudaRegisterFatBinary(&fat_binary);
  __cudaRegisterFunction(registered, &kernel, NULL, "kernel", -1, NULL, NULL, NULL, NULL, NULL);
  atexit(unregister);
}

static int launch_as_configured(void) {
  dim3 grid;
  dim3 block;
  size_t shared = 0;
  cudaStream_t stream = NULL;
  const int status = __cudaPopCallConfiguration(&grid, &block, &shared, &stream);
  return status != 0 ? status : (int)cudaLaunchKernel(&kernel, grid, block, NULL, shared, stream);
}

static int launch_with_attribute(const void* function) {
#if CUDART_VERSION >= 11080
  cudaLaunchAttribute attribute = {.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  const cudaLaunchConfig_t launch = {one, one, 0, NULL, &attribute, 1};
  return (int)cudaLaunchKernelExC(&launch, function, NULL);
#else
  return (int)cudaLaunchKernel(function, one, one, NULL, 0, NULL);
#endif
}

__attribute__((visibility("default"))) Act act;

int act(const char* action, struct Goods* goods) {
  cublasMath_t mode = CUBLAS_DEFAULT_MATH;
  int device = -1;
#define ON(name, result) \
  if (strcmp(action, name) == 0) return (int)(result)
  ON("create", cublasCreate((cublasHandle_t*)&goods->handle));
  ON("use", cublasGetMathMode(goods->handle, &mode));
  ON("destroy", cublasDestroy(goods->handle));
  ON("allocate", cudaMalloc(&goods->memory, 8));
  ON("free", cudaFree(goods->memory));
  ON("make_stream", cudaStreamCreate((cudaStream_t*)&goods->stream));
  ON("wait", cudaStreamSynchronize(goods->stream));
  ON("use_device_1", cudaSetDevice(1));
  ON("device", cudaGetDevice(&device) == cudaSuccess ? device : -1);
  ON("fail", cudaChooseDevice(&device, NULL));
  ON("last_error", cudaGetLastError());
  ON("offer_kernel", (goods->kernel = &kernel, 0));
  ON("launch", cudaLaunchKernel(goods->kernel, one, one, NULL, 0, NULL));
  ON("launch_with_attribute", launch_with_attribute(goods->kernel));
  ON("configure", __cudaPushCallConfiguration(one, one, 0, NULL));
  ON("launch_as_configured", launch_as_configured());
  ON("want_cpu", cublas_lazy_set("BACKEND", "cpu"));
  ON("want_builtin", cublas_lazy_set("BACKEND", "builtin"));
  ON("backend", cublas_lazy_get_backend());
  ON("shut_down", putenv("FAKE_SHUT_DOWN=1"));
  abort();
}
