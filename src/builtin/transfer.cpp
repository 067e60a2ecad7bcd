#include "src/builtin/transfer.hpp"

#include <climits>

#include "src/builtin/context.hpp"
#include "src/builtin/driver.hpp"

namespace cublas_lazy::builtin {
namespace {

/// One side of the driver's CUDA_MEMCPY2D.
struct Side {
  Side(const void* start, size_t its_pitch) : address(start), pitch(its_pitch) {}

  size_t x = 0;
  size_t y = 0;
  int memory_type = 4;  ///< Unified.
  const void* host = nullptr;
  const void* address;
  void* array = nullptr;
  size_t pitch;
};

int queue(const frontend::StridedCopy& copy, cudaStream_t stream) {
  if (copy.count == 1 || (copy.to_pitch == copy.width && copy.from_pitch == copy.width)) {
    return DRIVER(cuMemcpyAsync, copy.to, copy.from, copy.width * copy.count, stream);
  }
  if (copy.to_pitch <= INT_MAX && copy.from_pitch <= INT_MAX) {
    const struct {
      Side from;
      Side to;
      size_t width;
      size_t height;
    } plane{{copy.from, copy.from_pitch}, {copy.to, copy.to_pitch}, copy.width, copy.count};
    return DRIVER(cuMemcpy2DAsync_v2, &plane, stream);
  }
  int status = 0;
  for (size_t run = 0; run < copy.count && status == 0; ++run) {
    status =
        DRIVER(cuMemcpyAsync, static_cast<char*>(copy.to) + run * copy.to_pitch,
               static_cast<const char*>(copy.from) + run * copy.from_pitch, copy.width, stream);
  }
  return status;
}

}  // namespace

int transfer(const frontend::StridedCopy& copy, cudaStream_t stream, bool waits) {
  enter_context();
  if (copy.width == 0 || copy.count == 0) return 0;
  if (copy.to == nullptr || copy.from == nullptr) return cudaErrorInvalidValue;
  const int status = queue(copy, stream);
  return status == 0 && waits ? DRIVER(cuStreamSynchronize, stream) : status;
}

}  // namespace cublas_lazy::builtin
