// A device's properties, from the driver's attributes.
#include <cstring>

#include "src/backends/gpu/runtime/calls.hpp"
#include "src/bridge/runtime/layout.hpp"

namespace cublas_lazy::builtin {
namespace {

/// The fields that every release has. The others name their attribute in the generated layouts.
struct Source {
  std::string_view field;
  std::array<uint8_t, 3> attributes;  ///< One for each element of an array.
};

// clang-format off
constexpr Source sources[] = {
    {"sharedMemPerBlock", {8}}, {"regsPerBlock", {12}}, {"warpSize", {10}}, {"memPitch", {11}},
    {"maxThreadsPerBlock", {1}}, {"maxThreadsDim", {2, 3, 4}}, {"maxGridSize", {5, 6, 7}},
    {"totalConstMem", {9}}, {"major", {75}}, {"minor", {76}}, {"textureAlignment", {14}},
    {"texturePitchAlignment", {51}}, {"multiProcessorCount", {16}}, {"integrated", {18}},
    {"canMapHostMemory", {19}}, {"maxTexture1D", {21}}, {"maxTexture1DMipmap", {77}},
    {"maxTexture2D", {22, 23}}, {"maxTexture2DMipmap", {73, 74}},
    {"maxTexture2DLinear", {70, 71, 72}}, {"maxTexture2DGather", {45, 46}},
    {"maxTexture3D", {24, 25, 26}}, {"maxTexture3DAlt", {47, 48, 49}}, {"maxTextureCubemap", {52}},
    {"maxTexture1DLayered", {42, 43}}, {"maxTexture2DLayered", {27, 28, 29}},
    {"maxTextureCubemapLayered", {53, 54}}, {"maxSurface1D", {55}}, {"maxSurface2D", {56, 57}},
    {"maxSurface3D", {58, 59, 60}}, {"maxSurface1DLayered", {61, 62}},
    {"maxSurface2DLayered", {63, 64, 65}}, {"maxSurfaceCubemap", {66}},
    {"maxSurfaceCubemapLayered", {67, 68}}, {"surfaceAlignment", {30}}, {"concurrentKernels", {31}},
    {"ECCEnabled", {32}}, {"pciBusID", {33}}, {"pciDeviceID", {34}}, {"pciDomainID", {50}},
    {"tccDriver", {35}}, {"asyncEngineCount", {40}}, {"unifiedAddressing", {41}},
    {"memoryBusWidth", {37}}, {"l2CacheSize", {38}}, {"maxThreadsPerMultiProcessor", {39}},
    {"streamPrioritiesSupported", {78}}, {"globalL1CacheSupported", {79}},
    {"localL1CacheSupported", {80}}, {"sharedMemPerMultiprocessor", {81}},
    {"regsPerMultiprocessor", {82}}, {"managedMemory", {83}}, {"isMultiGpuBoard", {84}},
    {"multiGpuBoardGroupID", {85}}, {"hostNativeAtomicSupported", {86}},
    {"pageableMemoryAccess", {88}}, {"concurrentManagedAccess", {89}},
    {"computePreemptionSupported", {90}}, {"canUseHostPointerForRegisteredMem", {91}},
    {"cooperativeLaunch", {95}}, {"sharedMemPerBlockOptin", {97}},
    {"pageableMemoryAccessUsesHostPageTables", {100}}, {"directManagedMemAccessFromHost", {101}}};
// clang-format on

void fill(const bridge::Field& field, int device, cudaDeviceProp& properties) {
  std::array<uint8_t, 3> attributes{static_cast<uint8_t>(field.driver_attribute)};
  for (const Source& source : sources) {
    if (source.field == field.name) attributes = source.attributes;
  }
  const size_t element_size = attributes[1] == 0 ? field.size : sizeof(int);
  char* place = reinterpret_cast<char*>(&properties) + field.offset;
  for (const uint8_t attribute : attributes) {
    if (attribute == 0) return;
    int value = 0;
    if (driver::cuDeviceGetAttribute(&value, driver::CUdevice_attribute{attribute}, device) != 0) {
      value = bridge::assumed_value(field.name, properties);
    }
    const int64_t wide = value;
    std::memcpy(place, &wide, element_size);
    place += element_size;
  }
}

int get_properties(cudaDeviceProp* output, int ordinal) {
  require_output(output);
  const int device = device_handle(ordinal);
  cudaDeviceProp properties{};
  constexpr const char* failed = "the driver does not describe the device";
  check(driver::cuDeviceGetName(properties.name, int{sizeof properties.name - 1}, device), failed);
  // Only the second form tells the instances of a MIG card apart.
  auto& get_uuid = driver::newer::cuDeviceGetUuid_v2.address() != nullptr
                       ? driver::newer::cuDeviceGetUuid_v2
                       : driver::cuDeviceGetUuid;
  check(get_uuid(&properties.uuid, device), failed);
  check(driver::cuDeviceTotalMem_v2(&properties.totalGlobalMem, device), failed);
  const bridge::Layout& layout =
      bridge::callers_layout(bridge::cudaDeviceProp_layouts, sizeof properties);
  for (const bridge::Field& field : layout.fields) fill(field, device, properties);
  *output = properties;
  return 0;
}

/// The first of those that meet most of the wishes for a name, a capability and memory.
int choose_device(int* chosen, const cudaDeviceProp* wanted) {
  require(chosen != nullptr && wanted != nullptr, cudaErrorInvalidValue, "a pointer is null");
  int count = 0;
  device_handle(0);
  driver::cuDeviceGetCount(&count);
  std::pair<ptrdiff_t, int> best{-1, 0};
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    cudaDeviceProp has{};
    get_properties(&has, ordinal);
    const std::array is_met{std::strncmp(has.name, wanted->name, sizeof has.name) == 0,
                            has.major >= wanted->major,
                            has.major == wanted->major && has.minor >= wanted->minor,
                            has.totalGlobalMem >= wanted->totalGlobalMem};
    const ptrdiff_t met = std::count(is_met.begin(), is_met.end(), true);
    if (met > best.first) best = {met, ordinal};
  }
  *chosen = best.second;
  return 0;
}

int get_attribute(int* value, cudaDeviceAttr attribute, int ordinal) {
  require_output(value);
  return driver::cuDeviceGetAttribute(value, static_cast<driver::CUdevice_attribute>(attribute),
                                      device_handle(ordinal));
}

}  // namespace

void add_property_functions(FunctionTable& table) {
#if CUDART_VERSION / 1000 == 12
  ADD(cudaGetDeviceProperties_v2, get_properties);
#else
  ADD(cudaGetDeviceProperties, get_properties);
#endif
  ADD(cudaChooseDevice, choose_device);
  ADD(cudaDeviceGetAttribute, get_attribute);
}

}  // namespace cublas_lazy::builtin
