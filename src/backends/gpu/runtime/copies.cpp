// Copies and fills. The synchronous ones go to a default stream, which differs for a _ptds twin.
#include "src/backends/gpu/launch/transfer.hpp"
#include "src/backends/gpu/runtime/calls.hpp"
#include "src/backends/gpu/runtime/symbols.hpp"

namespace cublas_lazy::builtin {
namespace {

enum Default { legacy, per_thread };

int copy_in(const blas::StridedCopy& copy, cudaStream_t stream, bool is_synchronous) {
  if (copy.width != 0 && copy.count != 0) {
    if (static_cast<unsigned>(copy.kind) > cudaMemcpyDefault)
      return cudaErrorInvalidMemcpyDirection;
    if (copy.width > copy.to_pitch || copy.width > copy.from_pitch)
      return copy.count > 1 ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue;
  }
  return transfer(copy, stream, is_synchronous);
}

int queue_copy_2d(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                  size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_in({to, to_pitch, from, from_pitch, width, height, kind}, stream, false);
}

template <Default stream>
int copy_2d(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
            size_t height, cudaMemcpyKind kind) {
  return copy_in({to, to_pitch, from, from_pitch, width, height, kind},
                 stream == legacy ? nullptr : cudaStreamPerThread, true);
}

int queue_copy(void* to, const void* from, size_t size, cudaMemcpyKind kind, cudaStream_t stream) {
  return queue_copy_2d(to, size, from, size, size, 1, kind, stream);
}

template <Default stream>
int copy(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  return copy_2d<stream>(to, size, from, size, size, 1, kind);
}

/// These copies are ordered with the work of both devices.
template <auto& call, class... Stream>
int peer_copy(void* to, int to_device, const void* from, int from_device, size_t size,
              Stream... stream) {
  enter_context();
  if (size == 0) return 0;
  driver::CUcontext to_context = primary_context(device_handle(to_device));
  driver::CUcontext from_context = primary_context(device_handle(from_device));
  return call(to, to_context, from, from_context, size, stream...);
}

int queue_to_symbol(const void* symbol, const void* from, size_t size, size_t offset,
                    cudaMemcpyKind kind, cudaStream_t stream) {
  return queue_copy(part_of_variable(symbol, offset, size, kind, cudaMemcpyHostToDevice), from,
                    size, kind, stream);
}

int queue_from_symbol(void* to, const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind,
                      cudaStream_t stream) {
  return queue_copy(to, part_of_variable(symbol, offset, size, kind, cudaMemcpyDeviceToHost), size,
                    kind, stream);
}

template <Default stream>
int to_symbol(const void* symbol, const void* from, size_t size, size_t offset,
              cudaMemcpyKind kind) {
  return copy<stream>(part_of_variable(symbol, offset, size, kind, cudaMemcpyHostToDevice), from,
                      size, kind);
}

template <Default stream>
int from_symbol(void* to, const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind) {
  return copy<stream>(to, part_of_variable(symbol, offset, size, kind, cudaMemcpyDeviceToHost),
                      size, kind);
}

int queue_fill_2d(void* memory, size_t pitch, int value, size_t width, size_t height,
                  cudaStream_t stream) {
  enter_context();
  const auto byte = static_cast<unsigned char>(value);
  if (width == 0 || height == 0) return 0;
  if (height == 1) return driver::cuMemsetD8Async(memory, byte, width, stream);
  return driver::cuMemsetD2D8Async(memory, pitch, byte, width, height, stream);
}

int queue_fill(void* memory, int value, size_t size, cudaStream_t stream) {
  return queue_fill_2d(memory, size, value, size, 1, stream);
}

/// The driver makes the host wait for a fill of pinned or managed memory.
template <Default stream>
int fill_2d(void* memory, size_t pitch, int value, size_t width, size_t height) {
  enter_context();
  const auto byte = static_cast<unsigned char>(value);
  if (width == 0 || height == 0) return 0;
  if (height == 1)
    return (stream == legacy ? driver::cuMemsetD8_v2 : driver::cuMemsetD8_v2_ptds)(memory, byte,
                                                                                   width);
  return (stream == legacy ? driver::cuMemsetD2D8_v2 : driver::cuMemsetD2D8_v2_ptds)(
      memory, pitch, byte, width, height);
}

template <Default stream>
int fill(void* memory, int value, size_t size) {
  return fill_2d<stream>(memory, size, value, size, 1);
}

/// Calls `fill_plane` with a start and a count of rows, once if the planes follow one another.
template <class Fill>
int for_each_plane(const cudaPitchedPtr& memory, cudaExtent extent, Fill fill_plane) {
  if (extent.width == 0 || extent.height == 0 || extent.depth == 0)
    return fill_plane(memory.ptr, 0);
  require(extent.depth == 1 || extent.height <= memory.ysize, cudaErrorInvalidValue,
          "the height is more than that of a plane");
  if (extent.height == memory.ysize) return fill_plane(memory.ptr, extent.height * extent.depth);
  // Backwards, so that an overrun is refused before anything is written.
  int status = 0;
  for (size_t plane = extent.depth; plane-- > 0 && status == 0;)
    status = fill_plane(static_cast<char*>(memory.ptr) + plane * memory.pitch * memory.ysize,
                        extent.height);
  return status;
}

int queue_fill_3d(cudaPitchedPtr memory, int value, cudaExtent extent, cudaStream_t stream) {
  return for_each_plane(memory, extent, [&](void* start, size_t rows) {
    return queue_fill_2d(start, memory.pitch, value, extent.width, rows, stream);
  });
}

template <Default stream>
int fill_3d(cudaPitchedPtr memory, int value, cudaExtent extent) {
  return for_each_plane(memory, extent, [&](void* start, size_t rows) {
    return fill_2d<stream>(start, memory.pitch, value, extent.width, rows);
  });
}

}  // namespace

void add_copy_functions(FunctionTable& table) {
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a template.
#define ADD_ALL_FORMS(name, synchronous, queues) \
  ADD(name, synchronous<legacy>);                \
  ADD(name##_ptds, synchronous<per_thread>);     \
  ADD_WITH_TWIN(name##Async, queues)
  // NOLINTEND(bugprone-macro-parentheses)
  ADD_ALL_FORMS(cudaMemcpy, copy, queue_copy);
  ADD_ALL_FORMS(cudaMemcpy2D, copy_2d, queue_copy_2d);
  ADD_ALL_FORMS(cudaMemcpyToSymbol, to_symbol, queue_to_symbol);
  ADD_ALL_FORMS(cudaMemcpyFromSymbol, from_symbol, queue_from_symbol);
  ADD_ALL_FORMS(cudaMemset, fill, queue_fill);
  ADD_ALL_FORMS(cudaMemset2D, fill_2d, queue_fill_2d);
  ADD_ALL_FORMS(cudaMemset3D, fill_3d, queue_fill_3d);
  ADD(cudaMemcpyPeer, peer_copy<driver::cuMemcpyPeer>);
  ADD(cudaMemcpyPeerAsync, peer_copy<driver::cuMemcpyPeerAsync>);
}

}  // namespace cublas_lazy::builtin
