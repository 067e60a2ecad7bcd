#include "src/backends/gpu/reduction.hpp"

#include <map>
#include <mutex>
#include <thread>

#include "loader/base/text.hpp"
#include "loader/os/published.hpp"
#include "src/backends/gpu/launch/driver_error.hpp"
#include "src/backends/gpu/launch/launcher.hpp"

namespace cublas_lazy::builtin {
namespace {

constexpr int most_blocks = 1024;
constexpr Index least_in_a_block = Index{16} * vector_threads;

/// Calls in one stream run in order, and so share one of these. A captured call has its own, since
/// its graph can run in any stream.
struct Scratch {
  Generation generation;
  cudaStream_t stream;
  std::thread::id thread;
  bool is_captured;
  Partial* partials;  ///< And one more after them, as room for a result on its way to the host.
};

struct AllScratch {
  std::mutex mutex;
  std::multimap<cublasHandle_t, Scratch> by_handle;
};

Published<AllScratch> published_scratch;

Partial* scratch_for(cublasHandle_t handle, const Generation& generation, cudaStream_t stream,
                     bool is_captured) {
  // Threads that share a handle would otherwise interleave their two launches.
  const std::thread::id thread = std::this_thread::get_id();
  AllScratch& all = published_scratch.get_or_make([] { return std::make_unique<AllScratch>(); });
  const std::lock_guard lock(all.mutex);
  for (auto [entry, end] = all.by_handle.equal_range(handle); entry != end && !is_captured;
       ++entry) {
    const Scratch& known = entry->second;
    if (known.generation.id == generation.id && known.stream == stream && known.thread == thread &&
        !known.is_captured) {
      return known.partials;
    }
  }
  const OutsideCapture outside;
  void* memory = nullptr;
  check(driver::cuMemAlloc_v2(&memory, (most_blocks + 1) * sizeof(Partial)),
        "no memory is left for partial sums");
  auto* partials = static_cast<Partial*>(memory);
  all.by_handle.emplace(handle, Scratch{generation, stream, thread, is_captured, partials});
  return partials;
}

size_t result_size(const Reduction& problem, cudaDataType type) {
  if (problem.kind == Reduction::greatest || problem.kind == Reduction::least)
    return problem.has_wide_index ? 8 : 4;
  const bool takes_real_part =
      problem.kind != Reduction::dot && (type == CUDA_C_32F || type == CUDA_C_64F);
  return blas::size_of(type) / (takes_real_part ? 2 : 1);
}

}  // namespace

void queue_reduction(const Reduction& problem, cudaDataType type, cublasHandle_t handle,
                     const blas::HandleState& state) {
  const Launcher launcher(state.stream);
  const bool is_for_host = state.pointer_mode == CUBLAS_POINTER_MODE_HOST;
  cudaStreamCaptureStatus capture{};
  check(driver::cuStreamIsCapturing(state.stream, &capture), "the handle's stream cannot be used");
  require(!is_for_host || capture == 0, CUBLAS_STATUS_NOT_SUPPORTED,
          "a capture cannot wait for a result on the host");

  const auto blocks =
      static_cast<int>(std::clamp<Index>(problem.count / least_in_a_block, 1, most_blocks));
  ReductionArguments arguments{problem, nullptr, 0};
  if (blocks > 1 || is_for_host)
    arguments.partials = scratch_for(handle, launcher.generation(), state.stream, capture != 0);
  if (is_for_host) arguments.problem.result = arguments.partials + most_blocks;
  const Kernel kernel = launcher.load(concat("portable_reduce_", name_of(type)));
  launcher.launch(kernel, {{blocks, 1, 1}, vector_threads}, &arguments);
  arguments.partial_count = blocks;
  if (blocks > 1) launcher.launch(kernel, {{1, 1, 1}, vector_threads}, &arguments);
  if (!is_for_host) return;
  check(driver::cuMemcpyAsync(problem.result, arguments.problem.result, result_size(problem, type),
                              state.stream),
        "the result could not be fetched");
  check(driver::cuStreamSynchronize(state.stream), "the result could not be fetched");
}

void release_scratch(cublasHandle_t handle) {
  AllScratch* all = published_scratch.get();
  if (all == nullptr) return;
  const std::lock_guard lock(all->mutex);
  for (auto [entry, end] = all->by_handle.equal_range(handle); entry != end; ++entry) {
    const OutsideCapture outside;
    const Scratch& scratch = entry->second;
    if (const ScopedContext alive(scratch.generation); alive)
      driver::cuMemFree_v2(scratch.partials);
  }
  all->by_handle.erase(handle);
}

}  // namespace cublas_lazy::builtin
