// One GPU of capability 8.6, the least that the tensor tier must fit, and its primary context.
#include <cstdio>

#include "tests/emulator/driver/driver_api.hpp"

using namespace cublas_lazy::emulator;

struct CUctx_st {};

namespace {

CUctx_st primary;
thread_local CUcontext current = nullptr;
thread_local CUcontext below_current = nullptr;

template <class Value>
CUresult give(Value* output, Value value) {
  *output = value;
  return CUDA_SUCCESS;
}

}  // namespace

CUresult cuInit(unsigned /*flags*/) { return CUDA_SUCCESS; }
CUresult cuDriverGetVersion(int* version) {
  return give(version, static_cast<int>(setting("EMULATOR_CUDA", 13000)));
}
CUresult cuDeviceGetCount(int* count) { return give(count, 1); }

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return ordinal == 0 ? give(device, 0) : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char* name, int size, CUdevice /*device*/) {
  std::snprintf(name, static_cast<size_t>(size), "Emulated GPU");
  return CUDA_SUCCESS;
}

// As on a MIG instance, whose own number only the second form gives.
#undef cuDeviceGetUuid
EXPORTED cuDeviceGetUuid(CUuuid* uuid, CUdevice /*device*/) { return give(uuid, {"the card"}); }
EXPORTED cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice /*device*/) {
  return give(uuid, {"the instance"});
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice /*device*/) {
  return give(bytes, memory_bytes());
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return give(value, 8);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return give(value, 6);
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return give(value, 16);
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
      return give(value, int{most_shared_bytes});
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: return give(value, 1 << 20);
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED: return give(value, 1);
    default: return CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice /*device*/) {
  return give(context, &primary);
}

CUresult cuCtxSetCurrent(CUcontext context) { return give(&current, context); }
CUresult cuCtxGetCurrent(CUcontext* context) { return give(context, current); }

CUresult cuCtxPushCurrent(CUcontext context) {
  below_current = current;
  return give(&current, context);
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  *context = current;
  return give(&current, below_current);
}

CUresult cuCtxGetApiVersion(CUcontext /*context*/, unsigned* version) {
  return give(version, 3020U);
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return current != nullptr ? give(device, 0) : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuGetErrorString(CUresult error, const char** text) {
  return error == CUDA_ERROR_OUT_OF_MEMORY ? give(text, "out of memory") : CUDA_ERROR_INVALID_VALUE;
}
