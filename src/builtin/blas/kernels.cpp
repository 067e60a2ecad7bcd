#include "src/builtin/blas/kernels.hpp"

#include <map>
#include <mutex>

#include "loader/log.hpp"
#include "loader/own_backends.hpp"
#include "loader/published.hpp"
#include "loader/text.hpp"
#include "src/builtin/driver.hpp"
#include "src/module.hpp"

namespace cublas_lazy::builtin {
namespace {

struct Source {
  std::string_view name;
  const char* ptx;
};

constexpr Source sources[] = {
#include "embedded_kernels.inc"
};

const Source& source_for(std::string_view job, Tier highest) {
  const Source* best = nullptr;
  for (const TierNeeds& needs : tier_needs) {
    const std::string name = concat(needs.name, "_", job);
    for (const Source& source : sources) {
      if (needs.tier <= highest && source.name == name) best = &source;
    }
  }
  if (best == nullptr)
    reject(CUBLAS_STATUS_INTERNAL_ERROR, "no kernel does this job", std::string(job));
  return *best;
}

void* compile(const Source& source, int shared_bytes) {
  constexpr int most_dynamic_shared_bytes = 8;
  log_once(LogLevel::debug, concat("loading the kernel ", source.name));
  void* module = load_module(source.ptx, "the driver could not compile a builtin kernel");
  void* function = nullptr;
  const OutsideCapture outside;
  check(DRIVER(cuModuleGetFunction, &function, module, concat("cublas_lazy_", source.name).c_str()),
        "the driver could not load a builtin kernel");
  if (shared_bytes > 0) {
    check(DRIVER(cuFuncSetAttribute, function, most_dynamic_shared_bytes, shared_bytes),
          "the GPU has too little shared memory");
  }
  return function;
}

struct Compiled {
  std::mutex mutex;
  std::map<uint64_t, std::map<std::string, void*, std::less<>>> by_life;
};

Published<Compiled> published;

}  // namespace

Launcher::Launcher(cudaStream_t stream) : life_(current_life()), stream_(stream) {
  const Facts& facts = chooser().current().facts;
  const Version capability{device_attribute(cudaDevAttrComputeCapabilityMajor, life_.device),
                           device_attribute(cudaDevAttrComputeCapabilityMinor, life_.device)};
  const std::optional<Tier> tier = tier_of(facts, {{}, capability});
  require(tier.has_value(), CUBLAS_STATUS_ARCH_MISMATCH,
          "the builtin kernels need capability 3.5 or higher");
  tier_ = *tier;
}

void Launcher::launch(std::string_view job, const Shape& shape, const void* arguments) const {
  Compiled& all = published.get_or_make([] { return std::make_unique<Compiled>(); });
  std::unique_lock lock(all.mutex);
  auto& functions = all.by_life[life_.id];
  auto found = functions.find(job);
  if (found == functions.end()) {
    // Compiling takes long and may need the dynamic loader's lock. Two threads may both do it.
    lock.unlock();
    void* compiled = compile(source_for(job, tier_), shape.shared_bytes);
    lock.lock();
    found = functions.emplace(job, compiled).first;
  }
  void* function = found->second;
  lock.unlock();
  check(DRIVER(cuLaunchKernel, function, static_cast<unsigned>(shape.blocks), 1U, 1U, shape.threads,
               1U, 1U, shape.shared_bytes, stream_, &arguments, nullptr),
        "a builtin kernel could not be launched");
}

const char* name_of(cudaDataType type) {
  switch (type) {
    case CUDA_R_16F: return "f16";
    case CUDA_R_16BF: return "bf16";
    case CUDA_R_64F: return "f64";
    case CUDA_C_32F: return "c32";
    case CUDA_C_64F: return "c64";
    case CUDA_R_8I: return "i8";
    case CUDA_C_8I: return "ci8";
    default: return "f32";
  }
}

}  // namespace cublas_lazy::builtin
