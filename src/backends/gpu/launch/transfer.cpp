#include "src/backends/gpu/launch/transfer.hpp"

#include <algorithm>
#include <climits>

#include "src/backends/gpu/launch/context.hpp"
#include "src/backends/gpu/launch/driver_error.hpp"

namespace cublas_lazy::builtin {
namespace {

struct Copier {
  cudaStream_t stream;
  bool is_synchronous;

  /// Takes the three forms of one call.
  template <class Legacy, class Queued, class... Arguments>
  int call(Legacy& legacy, Legacy& per_thread, Queued& queued, Arguments... arguments) const {
    if (!is_synchronous) return queued(arguments..., stream);
    return (stream == cudaStreamPerThread ? per_thread : legacy)(arguments...);
  }

  int plane(const blas::StridedCopy& copy) const {
    driver::CUDA_MEMCPY2D plane{};
    plane.srcMemoryType = memory_type(copy.kind, cudaMemcpyHostToDevice);
    plane.srcHost = plane.srcDevice = copy.from;
    plane.srcPitch = copy.from_pitch;
    plane.dstMemoryType = memory_type(copy.kind, cudaMemcpyDeviceToHost);
    plane.dstDevice = plane.dstHost = copy.to;
    plane.dstPitch = copy.to_pitch;
    plane.WidthInBytes = copy.width;
    plane.Height = copy.count;
    return call(driver::cuMemcpy2DUnaligned_v2, driver::cuMemcpy2DUnaligned_v2_ptds,
                driver::cuMemcpy2DAsync_v2, &plane);
  }

  int run(char* to, const char* from, size_t size, cudaMemcpyKind kind) const {
    switch (kind) {
      case cudaMemcpyHostToDevice:
        return call(driver::cuMemcpyHtoD_v2, driver::cuMemcpyHtoD_v2_ptds,
                    driver::cuMemcpyHtoDAsync_v2, to, from, size);
      case cudaMemcpyDeviceToHost:
        return call(driver::cuMemcpyDtoH_v2, driver::cuMemcpyDtoH_v2_ptds,
                    driver::cuMemcpyDtoHAsync_v2, to, from, size);
      case cudaMemcpyDeviceToDevice:
        return call(driver::cuMemcpyDtoD_v2, driver::cuMemcpyDtoD_v2_ptds,
                    driver::cuMemcpyDtoDAsync_v2, to, from, size);
      default:
        // Only a plane can be said to lie on the host at both ends.
        if (kind == cudaMemcpyHostToHost && size <= INT_MAX)
          return plane({to, size, from, size, size, 1, kind});
        return call(driver::cuMemcpy, driver::cuMemcpy_ptds, driver::cuMemcpyAsync, to, from, size);
    }
  }
};

}  // namespace

int transfer(const blas::StridedCopy& copy, cudaStream_t stream, bool is_synchronous) {
  enter_context();
  if (copy.width == 0 || copy.count == 0) return 0;
  if (copy.to == nullptr || copy.from == nullptr) return cudaErrorInvalidValue;
  const Copier copier{stream, is_synchronous};
  auto* to = static_cast<char*>(copy.to);
  const auto* from = static_cast<const char*>(copy.from);
  if (copy.count == 1 || (copy.to_pitch == copy.width && copy.from_pitch == copy.width))
    return copier.run(to, from, copy.width * copy.count, copy.kind);
  if (std::max(copy.to_pitch, copy.from_pitch) <= INT_MAX) {
    // Within a device, the queued form may refuse pitches that the driver did not allocate.
    const int status = copier.plane(copy);
    if (status != cudaErrorInvalidValue || is_synchronous) return status;
  }
  // Backwards, so that an overrun is refused before anything is written.
  int status = 0;
  for (size_t run = copy.count; run-- > 0 && status == 0;)
    status =
        copier.run(to + run * copy.to_pitch, from + run * copy.from_pitch, copy.width, copy.kind);
  return status;
}

}  // namespace cublas_lazy::builtin
