// The calls that take structs, in a fake runtime that is compiled with a release's own headers.
// Each struct is read or written whole with memcpy, which AddressSanitizer watches.
#include <algorithm>
#include <cstring>

#include "tests/bridge/fields.hpp"
#include "tests/bridge/typed_runtime.hpp"
#include "tests/fakes/structs_of_10.hpp"

using namespace cublas_lazy::test;

namespace {

template <class Kind>
struct InThisRelease {
  using Struct = Kind;
};

#if FAKE_VERSION < 110000
template <>
struct InThisRelease<cudaDeviceProp> {
  using Struct = cuda_10::DeviceProp;
};
template <>
struct InThisRelease<cudaPointerAttributes> {
  using Struct = cuda_10::PointerAttributes;
};
template <>
struct InThisRelease<cudaTextureDesc> {
  using Struct = cuda_10::TextureDesc;
};
#endif

void* (*volatile const copy_bytes)(void*, const void*, size_t) = std::memcpy;

template <class Kind, class Struct = typename InThisRelease<Kind>::Struct>
cudaError_t write(void* output) {
  Struct value;
  std::memset(static_cast<void*>(&value), 0, sizeof value);
  for (const FieldView& field : fields_as<Kind>(value)) {
    field.set(cudaFakeState()->fields[field.name] = field.pattern());
  }
  copy_bytes(output, &value, sizeof value);
  return cudaSuccess;
}

template <class Kind, class Struct = typename InThisRelease<Kind>::Struct>
cudaError_t read(const void* input) {
  if (input == nullptr) return cudaSuccess;
  Struct value;
  copy_bytes(&value, input, sizeof value);
  for (const FieldView& field : fields_as<Kind>(value)) {
    cudaFakeState()->fields[field.name] = field.value();
    field.set(std::string(field.size, '\0'));
  }
  // A real runtime rejects a struct whose reserved room is not zero.
  const auto* rest = reinterpret_cast<const char*>(&value);
  return std::all_of(rest, rest + sizeof value, [](char byte) { return byte == 0; })
             ? cudaSuccess
             : cudaErrorInvalidValue;
}

cudaError_t any_error(std::initializer_list<cudaError_t> errors) { return std::max(errors); }

}  // namespace

extern "C" {

TypedRuntime* cudaFakeState() {
  static TypedRuntime state;
  return &state;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return device == 0 ? write<cudaDeviceProp>(properties) : cudaErrorInvalidDevice;
}

cudaError_t cudaChooseDevice(int* /*device*/, const cudaDeviceProp* wanted) {
  return read<cudaDeviceProp>(wanted);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* /*kernel*/) {
  return write<cudaFuncAttributes>(attributes);
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  if (FAKE_VERSION < 110000 && pointer != nullptr) return cudaErrorInvalidValue;
  return write<cudaPointerAttributes>(attributes);
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* /*object*/,
                                    const cudaResourceDesc* resource,
                                    const cudaTextureDesc* texture,
                                    const cudaResourceViewDesc* view) {
  return any_error({read<cudaResourceDesc>(resource), read<cudaTextureDesc>(texture),
                    read<cudaResourceViewDesc>(view)});
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* texture,
                                            cudaTextureObject_t /*object*/) {
  return write<cudaTextureDesc>(texture);
}

#if FAKE_VERSION / 100 == 1108
cudaError_t cudaCreateTextureObject_v2(cudaTextureObject_t* /*object*/,
                                       const cudaResourceDesc* resource,
                                       const cudaTextureDesc_v2* texture,
                                       const cudaResourceViewDesc* view) {
  return any_error({read<cudaResourceDesc>(resource),
                    read<cudaTextureDesc, cudaTextureDesc_v2>(texture),
                    read<cudaResourceViewDesc>(view)});
}

cudaError_t cudaGetTextureObjectTextureDesc_v2(cudaTextureDesc_v2* texture,
                                               cudaTextureObject_t /*object*/) {
  return write<cudaTextureDesc, cudaTextureDesc_v2>(texture);
}
#endif

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaTextureObject_t /*object*/) {
  return write<cudaResourceDesc>(resource);
}

cudaError_t cudaGetTextureObjectResourceViewDesc(cudaResourceViewDesc* view,
                                                 cudaTextureObject_t /*object*/) {
  return write<cudaResourceViewDesc>(view);
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* /*object*/,
                                    const cudaResourceDesc* resource) {
  return read<cudaResourceDesc>(resource);
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaSurfaceObject_t /*object*/) {
  return write<cudaResourceDesc>(resource);
}

cudaError_t cudaImportExternalMemory(cudaExternalMemory_t* /*memory*/,
                                     const cudaExternalMemoryHandleDesc* handle) {
  return read<cudaExternalMemoryHandleDesc>(handle);
}

cudaError_t cudaImportExternalSemaphore(cudaExternalSemaphore_t* /*semaphore*/,
                                        const cudaExternalSemaphoreHandleDesc* handle) {
  return read<cudaExternalSemaphoreHandleDesc>(handle);
}

cudaError_t cudaExternalMemoryGetMappedBuffer(void** /*pointer*/, cudaExternalMemory_t /*memory*/,
                                              const cudaExternalMemoryBufferDesc* buffer) {
  return read<cudaExternalMemoryBufferDesc>(buffer);
}

cudaError_t cudaExternalMemoryGetMappedMipmappedArray(
    cudaMipmappedArray_t* /*array*/, cudaExternalMemory_t /*memory*/,
    const cudaExternalMemoryMipmappedArrayDesc* description) {
  return read<cudaExternalMemoryMipmappedArrayDesc>(description);
}

#if FAKE_VERSION >= 110200
cudaError_t cudaMemPoolCreate(cudaMemPool_t* /*pool*/, const cudaMemPoolProps* properties) {
  return read<cudaMemPoolProps>(properties);
}
#endif

}  // extern "C"
