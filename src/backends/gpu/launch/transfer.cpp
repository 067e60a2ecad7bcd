#include "src/backends/gpu/launch/transfer.hpp"

#include <climits>

#include "src/backends/gpu/launch/context.hpp"
#include "src/backends/gpu/launch/driver_error.hpp"

namespace cublas_lazy::builtin {
namespace {

int queue(const blas::StridedCopy& copy, cudaStream_t stream) {
  if (copy.count == 1 || (copy.to_pitch == copy.width && copy.from_pitch == copy.width)) {
    return driver::cuMemcpyAsync(copy.to, copy.from, copy.width * copy.count, stream);
  }
  if (copy.to_pitch <= INT_MAX && copy.from_pitch <= INT_MAX) {
    driver::CUDA_MEMCPY2D plane{};
    plane.srcMemoryType = plane.dstMemoryType = driver::CU_MEMORYTYPE_UNIFIED;
    plane.srcDevice = copy.from;
    plane.srcPitch = copy.from_pitch;
    plane.dstDevice = copy.to;
    plane.dstPitch = copy.to_pitch;
    plane.WidthInBytes = copy.width;
    plane.Height = copy.count;
    return driver::cuMemcpy2DAsync_v2(&plane, stream);
  }
  int status = 0;
  for (size_t run = 0; run < copy.count && status == 0; ++run) {
    status = driver::cuMemcpyAsync(static_cast<char*>(copy.to) + run * copy.to_pitch,
                                   static_cast<const char*>(copy.from) + run * copy.from_pitch,
                                   copy.width, stream);
  }
  return status;
}

}  // namespace

int transfer(const blas::StridedCopy& copy, cudaStream_t stream, bool waits) {
  enter_context();
  if (copy.width == 0 || copy.count == 0) return 0;
  if (copy.to == nullptr || copy.from == nullptr) return cudaErrorInvalidValue;
  const int status = queue(copy, stream);
  return status == 0 && waits ? driver::cuStreamSynchronize(stream) : status;
}

}  // namespace cublas_lazy::builtin
