// Copies and fills. Those that wait are queued in a default stream, which differs for a _ptds twin.
#include "src/backends/gpu/launch/transfer.hpp"
#include "src/backends/gpu/runtime/calls.hpp"
#include "src/backends/gpu/runtime/modules.hpp"

namespace cublas_lazy::builtin {
namespace {

enum When { waiting, waiting_per_thread };

cudaStream_t default_stream(When when) { return when == waiting ? nullptr : cudaStreamPerThread; }

int copy_in(const blas::StridedCopy& copy, cudaStream_t stream, bool waits) {
  if (static_cast<unsigned>(copy.kind) > cudaMemcpyDefault) return cudaErrorInvalidMemcpyDirection;
  if (copy.width > copy.to_pitch || copy.width > copy.from_pitch) return cudaErrorInvalidPitchValue;
  // The host does not wait for a copy within the device.
  return transfer(copy, stream, waits && copy.kind != cudaMemcpyDeviceToDevice);
}

int queue_copy_2d(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                  size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_in({to, to_pitch, from, from_pitch, width, height, kind}, stream, false);
}

template <When when>
int copy_2d(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
            size_t height, cudaMemcpyKind kind) {
  return copy_in({to, to_pitch, from, from_pitch, width, height, kind}, default_stream(when), true);
}

int queue_copy(void* to, const void* from, size_t size, cudaMemcpyKind kind, cudaStream_t stream) {
  return queue_copy_2d(to, size, from, size, size, 1, kind, stream);
}

template <When when>
int copy(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  return copy_2d<when>(to, size, from, size, size, 1, kind);
}

int queue_peer_copy(void* to, int to_device, const void* from, int from_device, size_t size,
                    cudaStream_t stream) {
  device_handle(to_device);
  device_handle(from_device);
  return queue_copy(to, from, size, cudaMemcpyDefault, stream);
}

/// cuMemcpyPeer is ordered with the work of both devices.
int peer_copy(void* to, int to_device, const void* from, int from_device, size_t size) {
  enter_context();
  driver::CUcontext to_context = primary_context(device_handle(to_device));
  driver::CUcontext from_context = primary_context(device_handle(from_device));
  return size == 0 ? 0 : driver::cuMemcpyPeer(to, to_context, from, from_context, size);
}

char* part_of_variable(const void* symbol, size_t offset, size_t size) {
  const DeviceVariable variable = find_variable(symbol);
  require(offset <= variable.size && size <= variable.size - offset, cudaErrorInvalidValue,
          "the range runs past the end of the variable");
  return static_cast<char*>(variable.address) + offset;
}

int queue_to_symbol(const void* symbol, const void* from, size_t size, size_t offset,
                    cudaMemcpyKind kind, cudaStream_t stream) {
  return queue_copy(part_of_variable(symbol, offset, size), from, size, kind, stream);
}

int queue_from_symbol(void* to, const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind,
                      cudaStream_t stream) {
  return queue_copy(to, part_of_variable(symbol, offset, size), size, kind, stream);
}

template <When when>
int to_symbol(const void* symbol, const void* from, size_t size, size_t offset,
              cudaMemcpyKind kind) {
  return copy<when>(part_of_variable(symbol, offset, size), from, size, kind);
}

template <When when>
int from_symbol(void* to, const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind) {
  return copy<when>(to, part_of_variable(symbol, offset, size), size, kind);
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

/// The host waits only for a fill of its own memory.
template <When when>
int fill_2d(void* memory, size_t pitch, int value, size_t width, size_t height) {
  const int status = queue_fill_2d(memory, pitch, value, width, height, default_stream(when));
  int type = 0;
  const bool waits =
      status == 0 &&
      driver::cuPointerGetAttribute(&type, driver::CU_POINTER_ATTRIBUTE_MEMORY_TYPE, memory) == 0 &&
      type == cudaMemoryTypeHost;
  return waits ? driver::cuStreamSynchronize(default_stream(when)) : status;
}

template <When when>
int fill(void* memory, int value, size_t size) {
  return fill_2d<when>(memory, size, value, size, 1);
}

}  // namespace

void add_copy_functions(FunctionTable& table) {
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a template.
#define ADD_ALL_FORMS(name, waits, queues)     \
  ADD(name, waits<waiting>);                   \
  ADD(name##_ptds, waits<waiting_per_thread>); \
  ADD_WITH_TWIN(name##Async, queues)
  // NOLINTEND(bugprone-macro-parentheses)
  ADD_ALL_FORMS(cudaMemcpy, copy, queue_copy);
  ADD_ALL_FORMS(cudaMemcpy2D, copy_2d, queue_copy_2d);
  ADD_ALL_FORMS(cudaMemcpyToSymbol, to_symbol, queue_to_symbol);
  ADD_ALL_FORMS(cudaMemcpyFromSymbol, from_symbol, queue_from_symbol);
  ADD_ALL_FORMS(cudaMemset, fill, queue_fill);
  ADD_ALL_FORMS(cudaMemset2D, fill_2d, queue_fill_2d);
  ADD(cudaMemcpyPeer, peer_copy);
  ADD(cudaMemcpyPeerAsync, queue_peer_copy);
}

}  // namespace cublas_lazy::builtin
