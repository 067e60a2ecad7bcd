#include "src/backends/gpu/launch/launcher.hpp"

#include <map>

#include "loader/base/text.hpp"
#include "loader/os/log.hpp"
#include "loader/os/shared.hpp"
#include "loader/os/threads.hpp"
#include "loader/os/turn.hpp"
#include "loader/select/own_backends.hpp"
#include "src/backends/gpu/launch/driver_error.hpp"
#include "src/backends/gpu/launch/edit_ptx.hpp"
#include "src/backends/gpu/launch/kernel_images.hpp"
#include "src/backends/gpu/launch/load_module.hpp"
#include "src/backends/gpu/launch/scratch.hpp"
#include "src/core/module.hpp"

namespace cublas_lazy::builtin {

struct Launcher::Loaded {
  struct Entry {
    std::atomic<driver::CUfunction> function{nullptr};
    std::atomic<int> static_shared_bytes{0};
    std::atomic<long> compiling_process{0};
  };

  DeviceFacts device;
  bool has_dependent_launch;
  std::map<std::string, Entry, std::less<>> kernels;
};

namespace {

struct AllLoaded {
  os::Mutex mutex;
  /// By the highest tier too, which each module can set for itself.
  std::map<std::pair<uint64_t, Tier>, Launcher::Loaded> by_generation;
};

Shared<AllLoaded> shared_kernels("builtin kernels");

Launcher::Loaded nothing_loaded_on(int device) {
  const Facts& facts = chooser().current().facts;
  const Version capability{
      device_attribute(driver::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device),
      device_attribute(driver::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device)};
  const std::optional<Tier> tier = tier_of(facts, {{}, capability});
  require(tier.has_value(), CUBLAS_STATUS_ARCH_MISMATCH,
          "the builtin kernels need capability 3.5 or higher");
  const DeviceFacts device_facts{
      *tier,
      std::max(device_attribute(driver::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device), 1),
      device_attribute(driver::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, device),
      scratch_limit(device),
      device_attribute(driver::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, device),
      rates_of({capability, device_attribute(driver::CU_DEVICE_ATTRIBUTE_CLOCK_RATE, device),
                device_attribute(driver::CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, device),
                device_attribute(driver::CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, device),
                device_attribute(driver::CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO,
                                 device)})};
  // Older drivers cannot capture a programmatic dependent launch in a graph.
  return {device_facts, *tier == Tier::hopper && Version{12, 3} <= facts.driver.cuda, {}};
}

/// Null if there is no machine code, or if the driver does not take it.
driver::CUmodule load_cubin(const std::string& name) {
  const std::optional<std::string> cubin = embedded_cubin(name);
  try {
    return cubin ? load_module(cubin->data(), "the driver refuses the machine code of ") : nullptr;
  } catch (const DriverError& error) {
    log_once(LogLevel::debug, concat(error.what, name, ": ", error.details));
    return nullptr;
  }
}

driver::CUmodule module_of(std::string_view name, Specialisation how, bool has_dependent_launch) {
  if (has_dependent_launch) {
    if (driver::CUmodule module = load_cubin(specialised_name(name, how))) return module;
  }
  log_once(LogLevel::debug, concat("compiling the kernel ", name));
  std::string ptx = specialised(embedded_ptx(name), how);
  if (has_dependent_launch && !starts_with(name, needs_of(Tier::hopper).name))
    ptx = for_dependent_launch(ptx);
  return compile_module(ptx, "the driver could not compile a builtin kernel");
}

Kernel load_kernel(std::string_view name, const DeviceFacts& device, bool has_dependent_launch,
                   bool uses_dynamic_shared_memory, Specialisation how) {
  log_once(LogLevel::debug, concat("loading the kernel ", name));
  driver::CUmodule module = module_of(name, how, has_dependent_launch);
  driver::CUfunction function = nullptr;
  const OutsideCapture outside;
  check(driver::cuModuleGetFunction(&function, module, concat("cublas_lazy_", name).c_str()),
        "the driver could not load a builtin kernel");
  int static_bytes = 0;
  if (has_dependent_launch) {
    check(driver::cuFuncGetAttribute(&static_bytes, driver::CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                                     function),
          "the driver could not load a builtin kernel");
  }
  if (uses_dynamic_shared_memory || has_dependent_launch) {
    check(driver::cuFuncSetAttribute(function,
                                     driver::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                     device.shared_bytes - static_bytes),
          "the GPU has too little shared memory");
  }
  return {function, static_bytes};
}

/// The least dynamic shared memory with which no more blocks fit on a multiprocessor.
int padding_for(int blocks, const Kernel& kernel, const DeviceFacts& device) {
  constexpr int granule_bytes = 256;
  return device.shared_bytes_for_each_of(blocks + 1) + granule_bytes - kernel.static_shared_bytes;
}

}  // namespace

Launcher::Launcher(cudaStream_t stream) : generation_(current_generation()), stream_(stream) {
  const std::pair key(generation_.id, chooser().current().facts.settings.highest_tier);
  AllLoaded& all = shared_kernels.get();
  std::unique_lock lock(all.mutex);
  auto found = all.by_generation.find(key);
  if (found == all.by_generation.end()) {
    lock.unlock();
    Loaded nothing = nothing_loaded_on(generation_.device);
    lock.lock();
    found = all.by_generation.emplace(key, std::move(nothing)).first;
  }
  loaded_ = &found->second;
}

const DeviceFacts& Launcher::device() const { return loaded_->device; }

Kernel Launcher::load(std::string_view name, bool uses_dynamic_shared_memory,
                      Specialisation how) const {
  // Most calls need no string of their own.
  const std::string longer_name = bits_of(how) != 0 ? specialised_name(name, how) : "";
  const std::string_view key = longer_name.empty() ? name : longer_name;
  std::unique_lock lock(shared_kernels.get().mutex);
  auto found = loaded_->kernels.find(key);
  if (found == loaded_->kernels.end()) found = loaded_->kernels.try_emplace(std::string(key)).first;
  Loaded::Entry& entry = found->second;
  lock.unlock();
  if (entry.function == nullptr) {
    const Turn turn(entry.compiling_process, patience_for_compiling);
    if (entry.function == nullptr) {
      const Kernel kernel = load_kernel(name, device(), loaded_->has_dependent_launch,
                                        uses_dynamic_shared_memory, how);
      entry.static_shared_bytes = kernel.static_shared_bytes;
      entry.function = kernel.function;
    }
  }
  return {entry.function, entry.static_shared_bytes};
}

void Launcher::launch(const Kernel& kernel, const Shape& shape, const void* arguments) const {
  require(shape.blocks[0] <= INT32_MAX, CUBLAS_STATUS_INVALID_VALUE,
          "the sizes reach past the end of memory");
  const auto count = [](Index number) { return static_cast<unsigned>(number); };
  std::array<driver::CUlaunchAttribute, 2> attributes{};
  driver::CUlaunchConfig launch{count(shape.blocks[0]),
                                count(shape.blocks[1]),
                                count(shape.blocks[2]),
                                count(shape.threads),
                                1,
                                1,
                                count(shape.shared_bytes),
                                stream_,
                                attributes.data(),
                                0};
  const auto add = [&](driver::CUlaunchAttributeID id) -> auto& {
    driver::CUlaunchAttribute& attribute = attributes[launch.numAttrs++];
    attribute.id = id;
    return attribute.value;
  };
  if (loaded_->has_dependent_launch && shape.allows_dependent_launch) {
    if (const int most = shape.most_on_a_multiprocessor; most > 0)
      launch.sharedMemBytes =
          count(std::max(shape.shared_bytes, padding_for(most, kernel, device())));
    add(driver::CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
        .programmaticStreamSerializationAllowed = 1;
  }
  if (shape.cluster_size > 1)
    add(driver::CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim = {count(shape.cluster_size), 1,
                                                                     1};
  void* parameter = const_cast<void*>(arguments);
  check(launch.numAttrs > 0
            ? driver::newer::cuLaunchKernelEx(&launch, kernel.function, &parameter, nullptr)
            : driver::cuLaunchKernel(kernel.function, launch.gridDimX, launch.gridDimY,
                                     launch.gridDimZ, launch.blockDimX, 1, 1, launch.sharedMemBytes,
                                     stream_, &parameter, nullptr),
        "a builtin kernel could not be launched");
}

const char* name_of(Type type) {
  constexpr const char* names[] = {"f32", "f64", "c32", "c64", "f16", "bf16", "i8", "ci8", "i32"};
  return names[static_cast<size_t>(type)];
}

}  // namespace cublas_lazy::builtin
