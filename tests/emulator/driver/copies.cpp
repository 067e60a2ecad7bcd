// Copies and fills. The host waits where NVIDIA's documentation says that it does, and nowhere
// else.
#include <cstring>
#include <string>

#include "tests/emulator/driver/memory.hpp"
#include "tests/emulator/driver/queue.hpp"

using namespace cublas_lazy::emulator;

namespace {

struct Side {
  CUdeviceptr start;
  size_t pitch;
  CUmemorytype claimed;

  bool is_pageable() const { return allocation_at(start).type == 0; }

  bool is_device_only() const {
    const Allocation allocation = allocation_at(start);
    return allocation.type == CU_MEMORYTYPE_DEVICE && !allocation.is_managed;
  }

  bool holds(size_t width, size_t height) const {
    const Allocation allocation = allocation_at(start);
    if (allocation.type == 0) return claimed != CU_MEMORYTYPE_DEVICE;
    return start + pitch * (height - 1) + width <= allocation.start + allocation.size;
  }
};

CUresult copy(Side to, Side from, size_t width, size_t height, CUstream stream,
              bool is_synchronous) {
  if (!to.holds(width, height) || !from.holds(width, height)) return CUDA_ERROR_INVALID_VALUE;
  const bool waits =
      to.is_pageable() || (is_synchronous && !(to.is_device_only() && from.is_device_only()));
  std::shared_ptr<std::string> staged;
  if (from.is_pageable() && !waits && capture_of(stream) == nullptr) {
    staged = std::make_shared<std::string>(on_host(from.start), from.pitch * (height - 1) + width);
    from.start = on_device(staged->data());
  }
  const Ticket ticket = enqueue(stream, [to, from, width, height, staged] {
    for (size_t row = 0; row < height; ++row)
      std::memmove(on_host(to.start + row * to.pitch), on_host(from.start + row * from.pitch),
                   width);
  });
  if (waits) wait_for(ticket);
  return CUDA_SUCCESS;
}

Side side(CUmemorytype type, const void* host, CUdeviceptr device, size_t pitch) {
  return {type == CU_MEMORYTYPE_HOST ? on_device(host) : device, pitch, type};
}

CUresult copy_plane(const CUDA_MEMCPY2D& plane, CUstream stream, bool is_synchronous) {
  const Side to = side(plane.dstMemoryType, plane.dstHost, plane.dstDevice, plane.dstPitch);
  const Side from = side(plane.srcMemoryType, plane.srcHost, plane.srcDevice, plane.srcPitch);
  // The real one may do this, for pitches that it did not allocate.
  if (!is_synchronous && plane.Height > 1 && to.is_device_only() && from.is_device_only() &&
      (to.pitch | from.pitch) % 512 != 0)
    return CUDA_ERROR_INVALID_VALUE;
  return copy(to, from, plane.WidthInBytes, plane.Height, stream, is_synchronous);
}

/// In linear memory: the emulator has no arrays.
CUresult copy_volume(const CUDA_MEMCPY3D& volume, CUstream stream, bool is_synchronous) {
  const auto planes = [&](size_t z) {
    const size_t to_row = (volume.dstZ + z) * volume.dstHeight + volume.dstY;
    const size_t from_row = (volume.srcZ + z) * volume.srcHeight + volume.srcY;
    std::pair sides{side(volume.dstMemoryType, volume.dstHost, volume.dstDevice, volume.dstPitch),
                    side(volume.srcMemoryType, volume.srcHost, volume.srcDevice, volume.srcPitch)};
    sides.first.start += to_row * volume.dstPitch + volume.dstXInBytes;
    sides.second.start += from_row * volume.srcPitch + volume.srcXInBytes;
    return sides;
  };
  CUresult status = CUDA_SUCCESS;
  // From the last, so that nothing is copied if that lies outside.
  for (size_t z = volume.Depth; z-- > 0 && status == CUDA_SUCCESS;) {
    const auto [to, from] = planes(z);
    status = copy(to, from, volume.WidthInBytes, volume.Height, stream, is_synchronous);
  }
  return status;
}

CUresult fill(CUdeviceptr start, size_t pitch, unsigned char value, size_t width, size_t height,
              CUstream stream, bool is_synchronous) {
  const Side to{start, pitch, CU_MEMORYTYPE_DEVICE};
  if (!to.holds(width, height)) return CUDA_ERROR_INVALID_VALUE;
  const Ticket ticket = enqueue(stream, [=] {
    for (size_t row = 0; row < height; ++row)
      std::memset(on_host(start + row * pitch), value, width);
  });
  if (is_synchronous && !to.is_device_only()) wait_for(ticket);
  return CUDA_SUCCESS;
}

Side host(const void* start) { return {on_device(start), 0, CU_MEMORYTYPE_HOST}; }
Side device(CUdeviceptr start) { return {start, 0, CU_MEMORYTYPE_DEVICE}; }
Side any(CUdeviceptr start) { return {start, 0, CU_MEMORYTYPE_UNIFIED}; }

}  // namespace

// A call in the legacy stream, in the thread's own, and in a given one.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists.
#define LIST(...) __VA_ARGS__
#define THREE_FORMS(name, queued_name, parameters, work, arguments)              \
  CUresult name(LIST parameters) { return work(LIST arguments, nullptr, true); } \
  EXPORTED name##_ptds(LIST parameters) {                                        \
    return work(LIST arguments, CU_STREAM_PER_THREAD, true);                     \
  }                                                                              \
  CUresult queued_name(LIST parameters, CUstream stream) {                       \
    return work(LIST arguments, stream, false);                                  \
  }
// NOLINTEND(bugprone-macro-parentheses)

THREE_FORMS(cuMemcpy, cuMemcpyAsync, (CUdeviceptr to, CUdeviceptr from, size_t size), copy,
            (any(to), any(from), size, 1))
THREE_FORMS(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, (CUdeviceptr to, const void* from, size_t size),
            copy, (device(to), host(from), size, 1))
THREE_FORMS(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, (void* to, CUdeviceptr from, size_t size), copy,
            (host(to), device(from), size, 1))
THREE_FORMS(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, (CUdeviceptr to, CUdeviceptr from, size_t size),
            copy, (device(to), device(from), size, 1))
THREE_FORMS(cuMemcpy2DUnaligned_v2, cuMemcpy2DAsync_v2, (const CUDA_MEMCPY2D* plane), copy_plane,
            (*plane))
THREE_FORMS(cuMemcpy3D_v2, cuMemcpy3DAsync_v2, (const CUDA_MEMCPY3D* volume), copy_volume,
            (*volume))
THREE_FORMS(cuMemsetD8_v2, cuMemsetD8Async, (CUdeviceptr to, unsigned char value, size_t size),
            fill, (to, 0, value, size, 1))
THREE_FORMS(cuMemsetD2D8_v2, cuMemsetD2D8Async,
            (CUdeviceptr to, size_t pitch, unsigned char value, size_t width, size_t height), fill,
            (to, pitch, value, width, height))

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  enqueue(stream, [=] {
    for (size_t i = 0; i < count; ++i)
      std::memcpy(on_host(to + i * sizeof value), &value, sizeof value);
  });
  return CUDA_SUCCESS;
}
