// Device, pinned and managed memory.
#include <array>

#include "src/backends/gpu/runtime/pass_on.hpp"
#include "src/bridge/runtime/older_memory.hpp"

namespace cublas_lazy::builtin {
namespace {

/// To the runtime an empty allocation is a null pointer; to the driver it is an error.
template <class Allocate>
int allocate_with(void** memory, size_t size, Allocate allocate) {
  require_output(memory);
  enter_context();
  void* made = nullptr;
  const int status = size == 0 ? 0 : allocate(&made);
  if (status == 0) *memory = made;
  return status;
}

int allocate(void** memory, size_t size) {
  return allocate_with(memory, size,
                       [&](void** made) { return driver::cuMemAlloc_v2(made, size); });
}

int allocate_managed(void** memory, size_t size, unsigned flags) {
  return allocate_with(memory, size,
                       [&](void** made) { return driver::cuMemAllocManaged(made, size, flags); });
}

int allocate_pinned(void** memory, size_t size, unsigned flags) {
  return allocate_with(memory, size,
                       [&](void** made) { return driver::cuMemHostAlloc(made, size, flags); });
}

int allocate_plain_pinned(void** memory, size_t size) { return allocate_pinned(memory, size, 0); }

int allocate_pitched(void** memory, size_t* pitch, size_t width, size_t height) {
  require_output(pitch);
  if (width == 0 || height == 0) *pitch = 0;
  return allocate_with(memory, std::min(width, height), [&](void** made) {
    return driver::cuMemAllocPitch_v2(made, pitch, width, height, 16U);
  });
}

int allocate_3d(cudaPitchedPtr* output, cudaExtent extent) {
  require_output(output);
  size_t rows = 0;
  require(!__builtin_mul_overflow(extent.height, extent.depth, &rows), cudaErrorMemoryAllocation,
          "the size overflows");
  cudaPitchedPtr made{nullptr, 0, extent.width, extent.height};
  const int status = allocate_pitched(&made.ptr, &made.pitch, extent.width, rows);
  if (status == 0) *output = made;
  return status;
}

int release_pinned(void* memory) {
  enter_context();
  return memory != nullptr ? driver::cuMemFreeHost(memory) : 0;
}

bool has_pools() {
  return device_attribute(driver::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, current_device()) !=
         0;
}

int allocate_in_order(void** memory, size_t size, cudaStream_t stream) {
  return allocate_with(memory, size, [&](void** made) {
    if (has_pools()) return driver::newer::cuMemAllocAsync(made, size, stream);
    const bridge::OutsideStreamOrder outside(stream);
    return driver::cuMemAlloc_v2(made, size);
  });
}

int release_in_order(void* memory, cudaStream_t stream) {
  enter_context();
  if (memory == nullptr) return 0;
  if (has_pools()) return driver::newer::cuMemFreeAsync(memory, stream);
  const bridge::OutsideStreamOrder outside(stream);
  const int status = driver::cuStreamSynchronize(stream);
  return status != 0 ? status : free_memory(memory);
}

int describe_pointer(cudaPointerAttributes* output, const void* pointer) {
  require_output(output);
  enter_context();
  cudaPointerAttributes found{};
  unsigned is_managed = 0;
  std::array wanted{
      driver::CU_POINTER_ATTRIBUTE_MEMORY_TYPE, driver::CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
      driver::CU_POINTER_ATTRIBUTE_DEVICE_POINTER, driver::CU_POINTER_ATTRIBUTE_HOST_POINTER,
      driver::CU_POINTER_ATTRIBUTE_IS_MANAGED};
  std::array<void*, 5> places{&found.type, &found.device, &found.devicePointer, &found.hostPointer,
                              &is_managed};
  const int status = driver::cuPointerGetAttributes(unsigned{wanted.size()}, wanted.data(),
                                                    places.data(), pointer);
  if (status != 0) return status;
  if (is_managed != 0) found.type = cudaMemoryTypeManaged;
  if (found.type == cudaMemoryTypeUnregistered) {
    found.device = cudaInvalidDeviceId;
    found.devicePointer = nullptr;
    found.hostPointer = const_cast<void*>(pointer);
  }
#if CUDART_VERSION >= 13040
  found.localityDomainOrdinal = -1;
#endif
  *output = found;
  return 0;
}

#if CUDART_VERSION >= 13000

int advise(const void* memory, size_t size, cudaMemoryAdvise advice, cudaMemLocation location) {
  enter_context();
  const int status =
      driver::newer::cuMemAdvise_v2.address() != nullptr
          ? pass_on(driver::newer::cuMemAdvise_v2, memory, size, advice, location)
          : driver::cuMemAdvise(memory, size, advice,
                                bridge::device_to_advise(advice, {location.type, location.id}));
  return status == cudaErrorInvalidDevice ? cudaErrorInvalidValue : status;
}

int prefetch(const void* memory, size_t size, cudaMemLocation location, unsigned flags,
             cudaStream_t stream) {
  require(flags == 0, cudaErrorInvalidValue, "the flags must be 0");
  enter_context();
  if (driver::newer::cuMemPrefetchAsync_v2.address() != nullptr)
    return pass_on(driver::newer::cuMemPrefetchAsync_v2, memory, size, location, flags, stream);
  return driver::cuMemPrefetchAsync(memory, size, bridge::device_of({location.type, location.id}),
                                    stream);
}
#else
int advise(const void* memory, size_t size, cudaMemoryAdvise advice, int device) {
  return in_context<driver::cuMemAdvise>(memory, size, advice, device);
}

int prefetch(const void* memory, size_t size, int device, cudaStream_t stream) {
  return in_context<driver::cuMemPrefetchAsync>(memory, size, device, stream);
}
#endif

}  // namespace

void add_allocation_functions(FunctionTable& table) {
  ADD(cudaMalloc, allocate);
  ADD(cudaMallocManaged, allocate_managed);
  ADD(cudaMallocPitch, allocate_pitched);
  ADD(cudaMalloc3D, allocate_3d);
  ADD(cudaMallocHost, allocate_plain_pinned);
  ADD(cudaHostAlloc, allocate_pinned);
  ADD(cudaFree, free_memory);
  ADD(cudaFreeHost, release_pinned);
  ADD_WITH_TWIN(cudaMallocAsync, allocate_in_order);
  ADD_WITH_TWIN(cudaFreeAsync, release_in_order);
  ADD(cudaHostRegister, in_context<driver::cuMemHostRegister_v2>);
  ADD(cudaHostUnregister, in_context<driver::cuMemHostUnregister>);
  ADD(cudaHostGetDevicePointer, in_context<driver::cuMemHostGetDevicePointer_v2>);
  ADD(cudaHostGetFlags, in_context<driver::cuMemHostGetFlags>);
  ADD(cudaMemGetInfo, in_context<driver::cuMemGetInfo_v2>);
  ADD(cudaPointerGetAttributes, describe_pointer);
  ADD(cudaMemRangeGetAttribute, in_context<driver::cuMemRangeGetAttribute>);
  ADD(cudaMemAdvise, advise);
  ADD_WITH_TWIN(cudaMemPrefetchAsync, prefetch);
}

}  // namespace cublas_lazy::builtin
