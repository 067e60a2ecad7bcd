// clang 14 cannot read the device side of NVIDIA's headers. It reads their host side, and this
// adds what else the .cu files use.
#pragma once

#include <__clang_cuda_builtin_vars.h>
#include <cublas_v2.h>
#include <cuda_runtime.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's.
#undef __global__
#undef __device__
#undef __constant__
#undef __managed__
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device))

// Which one a launch calls depends on whether clang finds a toolkit.
int cudaConfigureCall(dim3 grid, dim3 block, size_t shared_memory = 0, cudaStream_t stream = {});
int __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_memory = 0,
                                cudaStream_t stream = {});
// NOLINTEND(bugprone-reserved-identifier)

template <class Symbol>
cudaError_t cudaMemcpyToSymbol(const Symbol& symbol, const void* from, size_t size);

template <class Symbol>
cudaError_t cudaMemcpyFromSymbol(void* to, const Symbol& symbol, size_t size);

template <class... Parameters>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, void (*kernel)(Parameters...));

__device__ int atomicAdd(int* total, int term);
__device__ void cudaGraphSetConditional(unsigned long long condition, unsigned value);

template <class Texel>
__device__ Texel tex1Dfetch(cudaTextureObject_t texture, int index);

template <class Texel>
__device__ Texel tex2D(cudaTextureObject_t texture, float x, float y);

template <class Texel>
__device__ void surf2Dwrite(Texel value, cudaSurfaceObject_t surface, int byte, int row);
