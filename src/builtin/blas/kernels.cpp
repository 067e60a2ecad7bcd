#include "src/builtin/blas/kernels.hpp"

#include <map>
#include <mutex>

#include "loader/log.hpp"
#include "loader/own_backends.hpp"
#include "loader/published.hpp"
#include "loader/text.hpp"
#include "src/builtin/blas/early_start.hpp"
#include "src/builtin/blas/embedded_ptx.hpp"
#include "src/builtin/blas/workspace.hpp"
#include "src/builtin/driver.hpp"
#include "src/module.hpp"

namespace cublas_lazy::builtin {

struct Launcher::Loaded {
  Card card;
  bool can_start_early;
  std::map<std::string, Kernel, std::less<>> kernels;
};

namespace {

struct AllLoaded {
  std::mutex mutex;
  std::map<uint64_t, Launcher::Loaded> by_life;
};

Published<AllLoaded> published;

Launcher::Loaded nothing_loaded_on(int device) {
  const Facts& facts = chooser().current().facts;
  const Version capability{device_attribute(cudaDevAttrComputeCapabilityMajor, device),
                           device_attribute(cudaDevAttrComputeCapabilityMinor, device)};
  const std::optional<Tier> tier = tier_of(facts, {{}, capability});
  require(tier.has_value(), CUBLAS_STATUS_ARCH_MISMATCH,
          "the builtin kernels need capability 3.5 or higher");
  const Card card{*tier, std::max(device_attribute(cudaDevAttrMultiProcessorCount, device), 1),
                  device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
                  own_workspace_limit(device)};
  // Older drivers cannot capture such a launch in a graph.
  return {card, *tier == Tier::hopper && Version{12, 3} <= facts.driver.cuda, {}};
}

void* compile(std::string_view name, const Card& card, bool starts_early) {
  constexpr int most_dynamic_shared_bytes = 8;
  log_once(LogLevel::debug, concat("loading the kernel ", name));
  std::string ptx = embedded_ptx(name);
  if (starts_early && !starts_with(name, needs_of(Tier::hopper).name))
    ptx = waiting_for_its_turn(ptx);
  void* module = load_module(ptx.c_str(), "the driver could not compile a builtin kernel");
  void* function = nullptr;
  const OutsideCapture outside;
  check(DRIVER(cuModuleGetFunction, &function, module, concat("cublas_lazy_", name).c_str()),
        "the driver could not load a builtin kernel");
  for (const GemmKernel& kernel : all_gemm_kernels()) {
    if (kernel.name != name || kernel.tier == Tier::portable) continue;
    check(DRIVER(cuFuncSetAttribute, function, most_dynamic_shared_bytes, card.shared_bytes),
          "the GPU has too little shared memory");
  }
  return function;
}

// The driver's CUlaunchAttribute and CUlaunchConfig.
struct LaunchAttribute {
  enum Id : int { cluster_size = 4, early_start = 6 } id;
  alignas(8) std::array<unsigned, 16> value;
};

struct LaunchConfiguration {
  std::array<unsigned, 3> blocks;
  std::array<unsigned, 3> threads;
  unsigned shared_bytes;
  cudaStream_t stream;
  const LaunchAttribute* attributes;
  unsigned attribute_count;
};

}  // namespace

Launcher::Launcher(cudaStream_t stream) : life_(current_life()), stream_(stream) {
  AllLoaded& all = published.get_or_make([] { return std::make_unique<AllLoaded>(); });
  std::unique_lock lock(all.mutex);
  auto found = all.by_life.find(life_.id);
  if (found == all.by_life.end()) {
    lock.unlock();
    Loaded nothing = nothing_loaded_on(life_.device);
    lock.lock();
    found = all.by_life.emplace(life_.id, std::move(nothing)).first;
  }
  loaded_ = &found->second;
}

const Card& Launcher::card() const { return loaded_->card; }

Kernel Launcher::load(std::string_view name) const {
  std::unique_lock lock(published.get()->mutex);
  if (const auto found = loaded_->kernels.find(name); found != loaded_->kernels.end())
    return found->second;
  // Compiling takes long and may need the dynamic loader's lock. Two threads may both do it.
  lock.unlock();
  const Kernel kernel{compile(name, card(), loaded_->can_start_early)};
  lock.lock();
  return loaded_->kernels.emplace(name, kernel).first->second;
}

void Launcher::launch(const Kernel& kernel, const Shape& shape, const void* arguments) const {
  const auto count = [](Index number) { return static_cast<unsigned>(number); };
  std::array<LaunchAttribute, 2> attributes{};
  LaunchConfiguration launch{
      {count(shape.blocks[0]), count(shape.blocks[1]), count(shape.blocks[2])},
      {count(shape.threads), 1, 1},
      count(shape.shared_bytes),
      stream_,
      attributes.data(),
      0};
  if (loaded_->can_start_early && shape.may_start_early)
    attributes[launch.attribute_count++] = {LaunchAttribute::early_start, {1}};
  if (shape.cluster > 1) {
    attributes[launch.attribute_count++] = {LaunchAttribute::cluster_size,
                                            {count(shape.cluster), 1, 1}};
  }
  check(launch.attribute_count > 0
            ? NEWER_DRIVER(cuLaunchKernelEx, &launch, kernel.function, &arguments, nullptr)
            : DRIVER(cuLaunchKernel, kernel.function, launch.blocks[0], launch.blocks[1],
                     launch.blocks[2], shape.threads, 1U, 1U, shape.shared_bytes, stream_,
                     &arguments, nullptr),
        "a builtin kernel could not be launched");
}

const char* name_of(cudaDataType type) {
  switch (type) {
    case CUDA_R_64F: return "f64";
    case CUDA_C_32F: return "c32";
    case CUDA_C_64F: return "c64";
    default: return "f32";
  }
}

}  // namespace cublas_lazy::builtin
