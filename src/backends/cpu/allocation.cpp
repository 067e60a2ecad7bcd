// The runtime's calls that make, free and describe memory.
#include "loader/base/text.hpp"
#include "src/backends/cpu/cpu.hpp"
#include "src/backends/cpu/heap.hpp"

namespace cublas_lazy::cpu {
namespace {

constexpr size_t pitch_alignment = 512;

cudaError_t allocate_as(void** memory, size_t size, MemoryKind kind, unsigned flags) {
  require_output(memory);
  void* block = size == 0 ? nullptr : allocate(size, kind, flags);
  if (size != 0 && block == nullptr) {
    reject(cudaErrorMemoryAllocation, "the host has too little memory", concat(size, " bytes"));
  }
  return give(memory, block);
}

template <MemoryKind kind>
cudaError_t allocate_plain(void** memory, size_t size) {
  return allocate_as(memory, size, kind, 0);
}

cudaError_t allocate_pinned(void** memory, size_t size, unsigned flags) {
  constexpr unsigned known =
      cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined;
  require((flags & ~known) == 0, cudaErrorInvalidValue, "the flags are not known");
  return allocate_as(memory, size, MemoryKind::pinned, flags);
}

cudaError_t allocate_managed(void** memory, size_t size, unsigned flags) {
  require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost, cudaErrorInvalidValue,
          "the flags are not known");
  return allocate_as(memory, size, MemoryKind::managed, flags);
}

size_t product_or_most(size_t left, size_t right) {
  size_t product = 0;
  return __builtin_mul_overflow(left, right, &product) ? SIZE_MAX : product;
}

cudaError_t allocate_pitched(void** memory, size_t* pitch, size_t width, size_t height) {
  require_output(pitch);
  const size_t units = width / pitch_alignment + (width % pitch_alignment != 0 ? 1 : 0);
  const size_t padded = product_or_most(units, pitch_alignment);
  allocate_as(memory, product_or_most(padded, height), MemoryKind::device, 0);
  return give(pitch, padded);
}

cudaError_t allocate_3d(cudaPitchedPtr* output, cudaExtent extent) {
  require_output(output);
  cudaPitchedPtr volume{nullptr, 0, extent.width, extent.height};
  allocate_pitched(&volume.ptr, &volume.pitch, extent.width,
                   product_or_most(extent.height, extent.depth));
  return give(output, volume);
}

template <MemoryKind kind>
cudaError_t release_as(void* memory) {
  require(memory == nullptr || release(memory, kind), cudaErrorInvalidValue,
          "the pointer is not the start of a live allocation of this kind");
  return cudaSuccess;
}

[[maybe_unused]] cudaError_t allocate_in_stream(void** memory, size_t size, cudaStream_t stream) {
  check_stream(stream);
  return allocate_as(memory, size, MemoryKind::device, 0);
}

[[maybe_unused]] cudaError_t release_in_stream(void* memory, cudaStream_t stream) {
  check_stream(stream);
  return release_as<MemoryKind::device>(memory);
}

cudaError_t register_host(void* memory, size_t size, unsigned flags) {
  require(memory != nullptr && size != 0 && size <= PTRDIFF_MAX, cudaErrorInvalidValue,
          "the range is empty or too large");
  require(register_block(memory, size, flags), cudaErrorHostMemoryAlreadyRegistered,
          "the range overlaps memory that is already registered");
  return cudaSuccess;
}

cudaError_t unregister_host(void* memory) {
  require(release(memory, MemoryKind::registered), cudaErrorHostMemoryNotRegistered,
          "the pointer is not the start of a registered range");
  return cudaSuccess;
}

Block pinned_block(const void* memory) {
  const std::optional<Block> block = block_at(memory);
  if (!block || (block->kind != MemoryKind::pinned && block->kind != MemoryKind::registered)) {
    reject(cudaErrorInvalidValue, "the pointer is not in pinned or registered memory");
  }
  return *block;
}

cudaError_t device_pointer_of(void** device, void* host, unsigned flags) {
  require(flags == 0, cudaErrorInvalidValue, "the flags must be 0");
  pinned_block(host);
  return give(device, host);
}

cudaError_t pinned_flags(unsigned* flags, void* host) {
  return give(flags, pinned_block(host).flags);
}

cudaError_t memory_info(size_t* available, size_t* total) {
  const os::Memory memory = os::host_memory();
  if (available != nullptr) *available = memory.available;
  if (total != nullptr) *total = memory.total;
  return cudaSuccess;
}

cudaError_t pointer_attributes(cudaPointerAttributes* output, const void* pointer) {
  auto* address = const_cast<void*>(pointer);
  const std::optional<Block> block = block_at(pointer);
  cudaPointerAttributes attributes{};
  attributes.type = !block                               ? cudaMemoryTypeUnregistered
                    : block->kind == MemoryKind::device  ? cudaMemoryTypeDevice
                    : block->kind == MemoryKind::managed ? cudaMemoryTypeManaged
                                                         : cudaMemoryTypeHost;
  attributes.device = block ? 0 : cudaInvalidDeviceId;
  attributes.devicePointer = block ? address : nullptr;
  attributes.hostPointer = attributes.type == cudaMemoryTypeDevice ? nullptr : address;
  return give(output, attributes);
}

/// Prefetching and advice move nothing where there is only one memory.
template <class... Hints>
cudaError_t accept_hint(const void* memory, size_t size, Hints... /*hints*/) {
  const std::optional<Block> block = block_at(memory);
  require(block && block->kind == MemoryKind::managed && stays_in_block(memory, 0, size, 1),
          cudaErrorInvalidValue, "the range is not inside managed memory");
  return cudaSuccess;
}

}  // namespace

void add_allocation_functions(FunctionTable& table) {
  CUBLAS_LAZY_ADD(table, cudaMalloc, allocate_plain<MemoryKind::device>);
  CUBLAS_LAZY_ADD(table, cudaMallocHost, allocate_plain<MemoryKind::pinned>);
  CUBLAS_LAZY_ADD(table, cudaHostAlloc, allocate_pinned);
  CUBLAS_LAZY_ADD(table, cudaMallocManaged, allocate_managed);
  CUBLAS_LAZY_ADD(table, cudaMallocPitch, allocate_pitched);
  CUBLAS_LAZY_ADD(table, cudaMalloc3D, allocate_3d);
  CUBLAS_LAZY_ADD(table, cudaFree, release_as<MemoryKind::device>);
  CUBLAS_LAZY_ADD(table, cudaFreeHost, release_as<MemoryKind::pinned>);
  CUBLAS_LAZY_ADD(table, cudaMallocAsync, allocate_in_stream);
  CUBLAS_LAZY_ADD(table, cudaFreeAsync, release_in_stream);
  CUBLAS_LAZY_ADD(table, cudaHostRegister, register_host);
  CUBLAS_LAZY_ADD(table, cudaHostUnregister, unregister_host);
  CUBLAS_LAZY_ADD(table, cudaHostGetDevicePointer, device_pointer_of);
  CUBLAS_LAZY_ADD(table, cudaHostGetFlags, pinned_flags);
  CUBLAS_LAZY_ADD(table, cudaMemGetInfo, memory_info);
  CUBLAS_LAZY_ADD(table, cudaPointerGetAttributes, pointer_attributes);
  CUBLAS_LAZY_ADD(table, cudaMemPrefetchAsync, accept_hint);
  CUBLAS_LAZY_ADD(table, cudaMemAdvise, accept_hint);
}

}  // namespace cublas_lazy::cpu
