// The runtime's copies and fills. Each is finished when it returns, in whatever stream.
#include <cstring>

#include "src/backends/cpu/cpu.hpp"
#include "src/backends/cpu/heap.hpp"

namespace cublas_lazy::cpu {
namespace {

void check_kind(cudaMemcpyKind kind) {
  require(static_cast<unsigned>(kind) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection,
          "the kind of copy is not known");
}

void check_range(const void* start, size_t pitch, size_t width, size_t count) {
  require(start != nullptr, cudaErrorInvalidValue, "a pointer is null");
  require(stays_in_block(start, pitch, width, count), cudaErrorInvalidValue,
          "the range runs past the end of its allocation");
}

cudaError_t copy_2d(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                    size_t height, cudaMemcpyKind kind) {
  check_kind(kind);
  if (width == 0 || height == 0) return cudaSuccess;
  require(height == 1 || (width <= to_pitch && width <= from_pitch), cudaErrorInvalidPitchValue,
          "a pitch is smaller than the width");
  check_range(to, to_pitch, width, height);
  check_range(from, from_pitch, width, height);
  copy_runs(to, to_pitch, from, from_pitch, width, height);
  return cudaSuccess;
}

cudaError_t copy(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  return copy_2d(to, size, from, size, size, 1, kind);
}

cudaError_t copy_between_devices(void* to, int to_device, const void* from, int from_device,
                                 size_t size) {
  check_device(to_device);
  check_device(from_device);
  return copy(to, from, size, cudaMemcpyDeviceToDevice);
}

/// A box inside pitched memory, checked against its allocation.
class Box {
 public:
  Box(const cudaPitchedPtr& memory, const cudaPos& at, const cudaExtent& extent) {
    const auto fits = [](size_t start, size_t length, size_t limit) {
      return length <= limit && start <= limit - length;
    };
    require(fits(at.x, extent.width, memory.pitch), cudaErrorInvalidValue,
            "the box is wider than the pitch");
    const bool is_one_slice = at.z == 0 && extent.depth == 1;
    size_t rows = 0;
    require((is_one_slice || fits(at.y, extent.height, memory.ysize)) &&
                fits(at.y, extent.height, SIZE_MAX) && fits(at.z, extent.depth, SIZE_MAX) &&
                !__builtin_mul_overflow(at.z + extent.depth - 1, memory.ysize, &rows) &&
                !__builtin_add_overflow(rows, at.y + extent.height, &rows),
            cudaErrorInvalidValue, "the box is taller or deeper than the memory");
    check_range(memory.ptr, memory.pitch, at.x + extent.width, rows);
    slice_pitch_ = memory.pitch * memory.ysize;
    corner_ = static_cast<char*>(memory.ptr) + at.z * slice_pitch_ + at.y * memory.pitch + at.x;
  }

  char* slice(size_t index) const { return corner_ + index * slice_pitch_; }

 private:
  char* corner_;
  size_t slice_pitch_;
};

bool is_empty(const cudaExtent& extent) {
  return extent.width == 0 || extent.height == 0 || extent.depth == 0;
}

cudaError_t copy_3d(const cudaMemcpy3DParms* copy) {
  if (copy == nullptr) reject(cudaErrorInvalidValue, "the parameters are null");
  require(copy->srcArray == nullptr && copy->dstArray == nullptr, cudaErrorNotSupported,
          "the cpu backend has no CUDA arrays");
  check_kind(copy->kind);
  const cudaExtent& extent = copy->extent;
  if (is_empty(extent)) return cudaSuccess;
  const Box to(copy->dstPtr, copy->dstPos, extent);
  const Box from(copy->srcPtr, copy->srcPos, extent);
  for (size_t z = 0; z < extent.depth; ++z) {
    copy_runs(to.slice(z), copy->dstPtr.pitch, from.slice(z), copy->srcPtr.pitch, extent.width,
              extent.height);
  }
  return cudaSuccess;
}

cudaError_t fill_3d(cudaPitchedPtr memory, int value, cudaExtent extent) {
  if (is_empty(extent)) return cudaSuccess;
  const Box box(memory, {0, 0, 0}, extent);
  for (size_t z = 0; z < extent.depth; ++z) {
    for (size_t y = 0; y < extent.height; ++y)
      std::memset(box.slice(z) + y * memory.pitch, value, extent.width);
  }
  return cudaSuccess;
}

cudaError_t fill_2d(void* memory, size_t pitch, int value, size_t width, size_t height) {
  return fill_3d({memory, pitch, width, height}, value, {width, height, 1});
}

cudaError_t fill(void* memory, int value, size_t size) {
  return fill_2d(memory, size, value, size, 1);
}

/// The Async form of a function: the same arguments, then a stream.
template <auto function>
struct InStream;

template <class... Arguments, cudaError_t (*function)(Arguments...)>
struct InStream<function> {
  static cudaError_t call(Arguments... arguments, cudaStream_t stream) {
    check_stream(stream);
    return function(arguments...);
  }
};

}  // namespace

void add_copy_functions(FunctionTable& table) {
  CUBLAS_LAZY_ADD(table, cudaMemcpy, copy);
  CUBLAS_LAZY_ADD(table, cudaMemcpy2D, copy_2d);
  CUBLAS_LAZY_ADD(table, cudaMemcpy3D, copy_3d);
  CUBLAS_LAZY_ADD(table, cudaMemcpyPeer, copy_between_devices);
  CUBLAS_LAZY_ADD(table, cudaMemset, fill);
  CUBLAS_LAZY_ADD(table, cudaMemset2D, fill_2d);
  CUBLAS_LAZY_ADD(table, cudaMemset3D, fill_3d);
  CUBLAS_LAZY_ADD(table, cudaMemcpyAsync, InStream<copy>::call);
  CUBLAS_LAZY_ADD(table, cudaMemcpy2DAsync, InStream<copy_2d>::call);
  CUBLAS_LAZY_ADD(table, cudaMemcpy3DAsync, InStream<copy_3d>::call);
  CUBLAS_LAZY_ADD(table, cudaMemcpyPeerAsync, InStream<copy_between_devices>::call);
  CUBLAS_LAZY_ADD(table, cudaMemsetAsync, InStream<fill>::call);
  CUBLAS_LAZY_ADD(table, cudaMemset2DAsync, InStream<fill_2d>::call);
  CUBLAS_LAZY_ADD(table, cudaMemset3DAsync, InStream<fill_3d>::call);
}

}  // namespace cublas_lazy::cpu
