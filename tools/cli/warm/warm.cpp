#include "tools/cli/warm/warm.hpp"

#include <cublas_lazy/cublas_lazy.h>

#include <chrono>
#include <nlohmann/json.hpp>
#include <set>

#include "loader/base/path.hpp"
#include "loader/base/text.hpp"
#include "loader/os/os.hpp"
#include "loader/os/threads.hpp"
#include "loader/select/own_backends.hpp"
#include "src/backends/gpu/backend.hpp"
#include "src/core/module.hpp"
#include "tools/cli/common/system.hpp"

namespace cublas_lazy::cli {
namespace {

/// Cards of one capability share their entries in the cache.
struct KindOfGpu {
  int device;
  const Gpu* gpu;
  Tier tier;
  std::vector<builtin::KernelToCompile> kernels;
};

std::vector<KindOfGpu> kinds_of_gpu(const Facts& facts) {
  std::vector<KindOfGpu> kinds;
  std::set<Version> seen;
  int device = 0;
  for (const Gpu& gpu : facts.driver.gpus) {
    if (const std::optional<Tier> tier = tier_of(facts, gpu);
        tier && seen.insert(gpu.capability).second)
      kinds.push_back({device, &gpu, *tier, builtin::kernels_of(*tier)});
    ++device;
  }
  return kinds;
}

/// As NVIDIA documents it. The driver has no call that tells.
std::string cache_folder() {
  if (std::string named = os::environment("CUDA_CACHE_PATH"); !named.empty()) return named;
  return is_windows ? join_path(os::environment("APPDATA"), "NVIDIA/ComputeCache")
                    : join_path(os::environment("HOME"), ".nv/ComputeCache");
}

void show_progress(const KindOfGpu& kind, size_t done) {
  constexpr size_t width = 30;
  if (!stderr_is_terminal()) return;
  const size_t all = kind.kernels.size();
  const std::string bar(width * done / all, '#');
  std::fprintf(stderr, "\r%s [%-*s] %zu/%zu%s", printable(kind.gpu->name).c_str(), int{width},
               bar.c_str(), done, all, done == all ? "\n" : "");
}

/// Gives the first failure, or nothing.
std::string compile_kernels(const KindOfGpu& kind, int jobs) {
  os::Mutex mutex;
  size_t started = 0;
  size_t done = 0;
  std::string failure;
  show_progress(kind, 0);
  run_in_threads(jobs, [&] {
    std::unique_lock lock(mutex);
    while (started < kind.kernels.size() && failure.empty()) {
      const builtin::KernelToCompile& kernel = kind.kernels[started++];
      lock.unlock();
      const std::string its_failure = builtin::compile_ahead(kernel, kind.device);
      lock.lock();
      if (failure.empty()) failure = its_failure;
      show_progress(kind, ++done);
    }
  });
  if (done < kind.kernels.size()) show_progress(kind, kind.kernels.size());
  return failure;
}

std::string fill_cache(const Report& report, const std::vector<KindOfGpu>& kinds, int jobs) {
  if (const Choice* failed = report.failed_choice()) return failed->reason;
  if (os::environment("CUDA_CACHE_DISABLE") == "1")
    return "CUDA_CACHE_DISABLE turns the driver's cache off";
  for (const KindOfGpu& kind : kinds) {
    if (std::string failure = compile_kernels(kind, jobs); !failure.empty()) return failure;
  }
  if (!os::list_folder(cache_folder()).empty()) return {};
  return concat("the driver kept nothing in ", cache_folder(),
                "; set CUDA_CACHE_PATH to a folder that can be written");
}

void print_json(const std::vector<KindOfGpu>& kinds, const std::string& failure, double seconds) {
  using Json = nlohmann::ordered_json;
  Json gpus = Json::array();
  for (const KindOfGpu& kind : kinds) {
    gpus.push_back({{"name", kind.gpu->name},
                    {"tier", needs_of(kind.tier).name},
                    {"kernels", kind.kernels.size()}});
  }
  const Json document = {{"format", "cublas_lazy.warm"},
                         {"format_version", 1},
                         {"warm", failure.empty()},
                         {"failure", failure.empty() ? Json() : Json(failure)},
                         {"cache", cache_folder()},
                         {"gpus", gpus},
                         {"seconds", seconds}};
  std::puts(document.dump(-1, ' ', false, Json::error_handler_t::replace).c_str());
}

void print_text(const std::vector<KindOfGpu>& kinds, double seconds) {
  for (const KindOfGpu& kind : kinds) {
    std::puts(concat(printable(kind.gpu->name), ": ", kind.kernels.size(), " kernels of the ",
                     needs_of(kind.tier).name, " tier")
                  .c_str());
  }
  std::printf("They are in %s, after %.1f s.\n", printable(cache_folder()).c_str(), seconds);
}

}  // namespace

ExitCode warm(const WarmOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  // A program of another major may need the kernels where this one would not.
  cublas_lazy_set("BACKEND", "builtin");
  cublas_lazy_set("LOG", "off");
  const Report& report = chooser().settle_all();
  const std::vector<KindOfGpu> kinds = kinds_of_gpu(report.facts);
  const std::string failure =
      fill_cache(report, kinds, options.jobs > 0 ? options.jobs : os::processor_count());
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  if (options.json) {
    print_json(kinds, failure, taken.count());
  } else if (failure.empty()) {
    print_text(kinds, taken.count());
  } else {
    std::fprintf(stderr, "cublas-lazy: %s\n", printable(failure).c_str());
  }
  return failure.empty() ? exit_good : exit_no;
}

}  // namespace cublas_lazy::cli
