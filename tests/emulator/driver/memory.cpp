// Device memory is the host's. Each allocation is exactly as large as asked, so that ASan sees an
// overrun, and starts as NaN.
#include <cstring>
#include <map>
#include <mutex>
#include <new>

#include "tests/emulator/driver/driver_api.hpp"

using namespace cublas_lazy::emulator;

namespace {

constexpr std::align_val_t alignment{256};

struct Allocation {
  CUdeviceptr start = 0;
  size_t size = 0;
  unsigned long long id = 0;
  unsigned type = 0;  ///< A CUmemorytype, or 0 for memory that the driver does not know.
  bool is_managed = false;
};

struct Allocations {
  std::mutex mutex;
  std::map<CUdeviceptr, Allocation, std::greater<>> by_start;
  unsigned long long made = 0;
};

/// Never destroyed, since the product may free memory as the process exits.
Allocations& all = *new Allocations;

char* on_host(CUdeviceptr address) {
  return reinterpret_cast<char*>(address);  // NOLINT(performance-no-int-to-ptr)
}

CUdeviceptr on_device(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

Allocation allocation_at(CUdeviceptr address) {
  const std::lock_guard lock(all.mutex);
  const auto found = all.by_start.lower_bound(address);
  const bool holds_it = found != all.by_start.end() && address - found->first < found->second.size;
  return holds_it ? found->second : Allocation{};
}

void remember(CUdeviceptr start, size_t size, CUmemorytype type, bool is_managed) {
  const std::lock_guard lock(all.mutex);
  all.by_start[start] = {start, size, ++all.made, type, is_managed};
}

bool forget(CUdeviceptr start) {
  const std::lock_guard lock(all.mutex);
  return all.by_start.erase(start) > 0;
}

CUresult allocate(CUdeviceptr* made, size_t size, CUmemorytype type, bool is_managed = false) {
  if (size == 0) return CUDA_ERROR_INVALID_VALUE;
  if (size > memory_bytes) return CUDA_ERROR_OUT_OF_MEMORY;
  *made = on_device(std::memset(operator new(size, alignment), 0xff, size));
  remember(*made, size, type, is_managed);
  return CUDA_SUCCESS;
}

/// Of plain host memory, nothing is known.
bool overruns(CUdeviceptr address, size_t pitch, size_t width, size_t height) {
  const Allocation allocation = allocation_at(address);
  return allocation.type != 0 &&
         address + pitch * (height - 1) + width > allocation.start + allocation.size;
}

CUresult copy(CUdeviceptr to, size_t to_pitch, CUdeviceptr from, size_t from_pitch, size_t width,
              size_t height) {
  if (overruns(to, to_pitch, width, height) || overruns(from, from_pitch, width, height))
    return CUDA_ERROR_INVALID_VALUE;
  for (size_t row = 0; row < height; ++row)
    std::memmove(on_host(to + row * to_pitch), on_host(from + row * from_pitch), width);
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

CUresult cuMemAlloc(CUdeviceptr* made, size_t size) {
  return allocate(made, size, CU_MEMORYTYPE_DEVICE);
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
  if (!forget(start)) return CUDA_ERROR_INVALID_VALUE;
  operator delete(on_host(start), alignment);
  return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void* start) { return cuMemFree(on_device(start)); }

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* /*properties*/) {
  *pool = reinterpret_cast<CUmemoryPool>(&all);
  return CUDA_SUCCESS;
}

CUresult cuMemAllocAsync(CUdeviceptr* made, size_t size, CUstream /*stream*/) {
  return cuMemAlloc(made, size);
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* made, size_t size, CUmemoryPool /*pool*/,
                                 CUstream /*stream*/) {
  return cuMemAlloc(made, size);
}

CUresult cuMemFreeAsync(CUdeviceptr start, CUstream /*stream*/) { return cuMemFree(start); }

CUresult cuMemHostRegister(void* start, size_t size, unsigned /*flags*/) {
  if (allocation_at(on_device(start)).type != 0) return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
  remember(on_device(start), size, CU_MEMORYTYPE_HOST, false);
  return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void* start) {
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

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream /*stream*/) {
  return copy(to, size, from, size, size, 1);
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* plane, CUstream /*stream*/) {
  if (plane->dstMemoryType != CU_MEMORYTYPE_UNIFIED ||
      plane->srcMemoryType != CU_MEMORYTYPE_UNIFIED)
    return CUDA_ERROR_NOT_SUPPORTED;
  return copy(plane->dstDevice, plane->dstPitch, plane->srcDevice, plane->srcPitch,
              plane->WidthInBytes, plane->Height);
}

CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char value, size_t width,
                           size_t height, CUstream /*stream*/) {
  if (overruns(to, pitch, width, height)) return CUDA_ERROR_INVALID_VALUE;
  for (size_t row = 0; row < height; ++row) std::memset(on_host(to + row * pitch), value, width);
  return CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t size, CUstream stream) {
  return cuMemsetD2D8Async(to, size, value, size, 1, stream);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream /*stream*/) {
  for (size_t i = 0; i < count; ++i) give(on_host(to + i * sizeof value), value);
  return CUDA_SUCCESS;
}
