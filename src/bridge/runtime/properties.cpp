// The properties of devices, functions and pointers, in the caller's layouts. A field that the
// runtime lacks comes from the driver, whose errors do not show in cudaGetLastError.
#include "src/bridge/bridge.hpp"
#include "src/bridge/runtime/layout.hpp"

namespace cublas_lazy::bridge {
namespace {

cudaError_t device_properties(cudaDeviceProp* properties, int ordinal) {
  require_output(properties);
  // In 12 the plain name stays what it was in 11.
  const bool is_12 = runtime_major() == 12;
  const bool uses_v2 = is_12 && has_native("cudaGetDeviceProperties_v2");
  const Version release = is_12 && !uses_v2 ? Version{11, 8} : loaded_version(Component::runtime);
  ForeignStruct theirs(callers_layout(cudaDeviceProp_layouts, sizeof *properties),
                       layout_in(cudaDeviceProp_layouts, release));
  const cudaError_t error = call_runtime(
      uses_v2 ? "cudaGetDeviceProperties_v2" : "cudaGetDeviceProperties", theirs.data(), ordinal);
  if (error != cudaSuccess) return error;

  int device = 0;
  require(driver::cuDeviceGet(&device, ordinal) == 0, cudaErrorInvalidDevice,
          "the driver does not know the device");
  theirs.export_to(properties, [&](const Field& field) {
    int value = 0;
    const int status = driver::cuDeviceGetAttribute(
        &value, driver::CUdevice_attribute{field.driver_attribute}, device);
    return status == 0 ? value : assumed_value(field.name, *properties);
  });
  return cudaSuccess;
}

/// The fields are wishes, and the best match is taken whatever they are.
cudaError_t choose_device(int* device, const cudaDeviceProp* wanted) {
  auto theirs = ForeignStruct::for_type<cudaDeviceProp>(cudaDeviceProp_layouts);
  return call_runtime("cudaChooseDevice", device, theirs.import_shared_fields(wanted));
}

cudaError_t function_attributes(cudaFuncAttributes* attributes, const void* kernel) {
  require_output(attributes);
  auto theirs = ForeignStruct::for_type<cudaFuncAttributes>(cudaFuncAttributes_layouts);
  const cudaError_t error = call_runtime("cudaFuncGetAttributes", theirs.data(), kernel);
  if (error != cudaSuccess) return error;
  driver::CUfunction function = nullptr;
  theirs.export_to(attributes, [&](const Field& field) {
    if (field.driver_attribute == 0 || !has_native("cudaGetFuncBySymbol")) return 0;
    if (function == nullptr) call_runtime("cudaGetFuncBySymbol", &function, kernel);
    int value = 0;
    return driver::cuFuncGetAttribute(&value, driver::CUfunction_attribute{field.driver_attribute},
                                      function) == 0
               ? value
               : 0;
  });
  return cudaSuccess;
}

cudaError_t pointer_attributes(cudaPointerAttributes* attributes, const void* pointer) {
  require_output(attributes);
  // To 10, ordinary host memory is an error. From 11 it is memory of a type of its own.
  const bool is_10 = runtime_major() == 10;
  const cudaError_t earlier = is_10 ? call_runtime("cudaPeekAtLastError") : cudaSuccess;
  auto theirs = ForeignStruct::for_type<cudaPointerAttributes>(cudaPointerAttributes_layouts);
  const cudaError_t error = call_runtime("cudaPointerGetAttributes", theirs.data(), pointer);
  const bool is_unregistered = is_10 && error == cudaErrorInvalidValue;
  if (error != cudaSuccess && !is_unregistered) return error;

  theirs.export_to(attributes, [](const Field& field) {
    return field.name == std::string_view("localityDomainOrdinal") ? -1 : 0;
  });
  if (is_unregistered) {
    call_runtime("cudaGetLastError");
    if (earlier != cudaSuccess) raise_runtime_error(earlier);
    attributes->type = cudaMemoryTypeUnregistered;
    attributes->device = cudaInvalidDeviceId;
    attributes->devicePointer = nullptr;
    attributes->hostPointer = const_cast<void*>(pointer);
  }
  return cudaSuccess;
}

}  // namespace

int assumed_value(std::string_view field, const cudaDeviceProp& known) {
  if (field == "deviceNumaId" || field == "hostNumaId") return -1;
  if (field != "maxBlocksPerMultiProcessor") return 0;
  const bool has_few = known.major < 5 || (known.major == 7 && known.minor == 5);
  return has_few ? 16 : 32;
}

void add_property_queries(Implementations& all) {
#if CUBLAS_VER_MAJOR == 12
  CUBLAS_LAZY_ADD(all.fallbacks, cudaGetDeviceProperties_v2, device_properties);
#else
  CUBLAS_LAZY_ADD(all.adapters, cudaGetDeviceProperties, device_properties);
#endif
  CUBLAS_LAZY_ADD(all.adapters, cudaChooseDevice, choose_device);
  CUBLAS_LAZY_ADD(all.adapters, cudaFuncGetAttributes, function_attributes);
  CUBLAS_LAZY_ADD(all.adapters, cudaPointerGetAttributes, pointer_attributes);
}

}  // namespace cublas_lazy::bridge
