// A plug-in with a kernel and a variable of its own.
#include <cuda_runtime.h>

__device__ int counter = 40;

__global__ void count() { ++counter; }

/// 41 on the first call after each load; negative for an error.
extern "C" int plugin_count() {
  count<<<1, 1>>>();
  int value = 0;
  cudaError_t error = cudaGetLastError();
  if (error == cudaSuccess) error = cudaMemcpyFromSymbol(&value, counter, sizeof value);
  return error == cudaSuccess ? value : -static_cast<int>(error);
}
