// Device memory is the host's. Each allocation is exactly as large as asked, so that ASan sees an
// overrun, and starts as NaN.
#include "tests/emulator/driver/memory.hpp"

#include <cstring>
#include <map>
#include <mutex>
#include <new>

#include "tests/emulator/driver/queue.hpp"

using namespace cublas_lazy::emulator;

namespace {

constexpr std::align_val_t alignment{256};

struct Allocations {
  std::mutex mutex;
  std::map<CUdeviceptr, Allocation, std::greater<>> by_start;
  unsigned long long made = 0;
  size_t device_bytes = 0;
};

/// Never destroyed, since the product may free memory as the process exits.
Allocations& all = *new Allocations;

void remember(CUdeviceptr start, size_t size, CUmemorytype type, bool is_managed) {
  const std::lock_guard lock(all.mutex);
  all.by_start[start] = {start, size, ++all.made, type, is_managed};
  if (type == CU_MEMORYTYPE_DEVICE) all.device_bytes += size;
}

bool forget(CUdeviceptr start) {
  const std::lock_guard lock(all.mutex);
  const auto removed = all.by_start.extract(start);
  if (removed && removed.mapped().type == CU_MEMORYTYPE_DEVICE)
    all.device_bytes -= removed.mapped().size;
  return !removed.empty();
}

size_t free_bytes() {
  const std::lock_guard lock(all.mutex);
  return memory_bytes() - std::min(all.device_bytes, memory_bytes());
}

CUresult allocate(CUdeviceptr* made, size_t size, CUmemorytype type, bool is_managed = false) {
  if (size == 0) return CUDA_ERROR_INVALID_VALUE;
  if (size > (type == CU_MEMORYTYPE_DEVICE ? free_bytes() : memory_bytes()))
    return CUDA_ERROR_OUT_OF_MEMORY;
  *made = on_device(std::memset(operator new(size, alignment), 0xff, size));
  remember(*made, size, type, is_managed);
  return CUDA_SUCCESS;
}

CUresult release(CUdeviceptr start) {
  if (!forget(start)) return CUDA_ERROR_INVALID_VALUE;
  operator delete(on_host(start), alignment);
  return CUDA_SUCCESS;
}

template <class Value>
CUresult give(void* output, Value value) {
  std::memcpy(output, &value, sizeof value);
  return CUDA_SUCCESS;
}

CUresult describe(void* output, CUpointer_attribute attribute, CUdeviceptr address) {
  const Allocation allocation = allocation_at(address);
  const bool is_on_host = allocation.type == CU_MEMORYTYPE_HOST || allocation.is_managed;
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: return give(output, allocation.type);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: return give(output, address);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER: return give(output, is_on_host ? address : 0);
    case CU_POINTER_ATTRIBUTE_BUFFER_ID: return give(output, allocation.id);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: return give(output, allocation.is_managed);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return give(output, 0);
    default: return CUDA_ERROR_INVALID_VALUE;
  }
}

}  // namespace

Allocation cublas_lazy::emulator::allocation_at(CUdeviceptr address) {
  const std::lock_guard lock(all.mutex);
  const auto found = all.by_start.lower_bound(address);
  const bool holds_it = found != all.by_start.end() && address - found->first < found->second.size;
  return holds_it ? found->second : Allocation{};
}

CUresult cuMemAlloc(CUdeviceptr* made, size_t size) {
  return allocate(made, size, CU_MEMORYTYPE_DEVICE);
}

CUresult cuMemAllocPitch(CUdeviceptr* made, size_t* pitch, size_t width, size_t height,
                         unsigned /*element_bytes*/) {
  *pitch = (width + 511) / 512 * 512;
  return cuMemAlloc(made, *pitch * height);
}

CUresult cuMemAllocManaged(CUdeviceptr* made, size_t size, unsigned /*flags*/) {
  return allocate(made, size, CU_MEMORYTYPE_DEVICE, true);
}

CUresult cuMemHostAlloc(void** made, size_t size, unsigned /*flags*/) {
  CUdeviceptr address = 0;
  const CUresult status = allocate(&address, size, CU_MEMORYTYPE_HOST);
  *made = on_host(address);
  return status;
}

CUresult cuMemFree(CUdeviceptr start) {
  if (start == 0) return CUDA_SUCCESS;
  wait_for_device();
  return release(start);
}

CUresult cuMemGetInfo(size_t* available, size_t* total) {
  *available = free_bytes();
  *total = memory_bytes();
  return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void* start) { return cuMemFree(on_device(start)); }

CUresult cuMemAllocAsync(CUdeviceptr* made, size_t size, CUstream /*stream*/) {
  return cuMemAlloc(made, size);
}

CUresult cuMemFreeAsync(CUdeviceptr start, CUstream stream) {
  enqueue(stream, [=] { release(start); });
  return CUDA_SUCCESS;
}

CUresult cuMemHostRegister(void* start, size_t size, unsigned /*flags*/) {
  if (allocation_at(on_device(start)).type != 0) return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
  remember(on_device(start), size, CU_MEMORYTYPE_HOST, false);
  return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void* start) {
  wait_for_device();
  return forget(on_device(start)) ? CUDA_SUCCESS : CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
}

CUresult cuPointerGetAttribute(void* output, CUpointer_attribute attribute, CUdeviceptr address) {
  return allocation_at(address).type != 0 ? describe(output, attribute, address)
                                          : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** outputs,
                                CUdeviceptr address) {
  CUresult status = CUDA_SUCCESS;
  for (unsigned i = 0; i < count && status == CUDA_SUCCESS; ++i)
    status = describe(outputs[i], attributes[i], address);
  return status;
}
