#include "src/backends/gpu/reduction.hpp"

#include <cstring>

#include "loader/base/text.hpp"
#include "src/backends/gpu/launch/driver_error.hpp"
#include "src/backends/gpu/launch/launcher.hpp"
#include "src/backends/gpu/launch/scratch.hpp"

namespace cublas_lazy::builtin {
namespace {

constexpr int most_blocks = 1024;
constexpr Index least_in_a_block = Index{16} * vector_threads;

/// One for each block, and one as room for a result on its way to the host.
static_assert((most_blocks + 1) * sizeof(Partial) <= scratch_reserve_bytes);

size_t result_size(const Reduction& problem, cudaDataType type) {
  if (problem.kind == Reduction::greatest || problem.kind == Reduction::least)
    return problem.has_wide_index ? 8 : 4;
  const bool takes_real_part =
      problem.kind != Reduction::dot && (type == CUDA_C_32F || type == CUDA_C_64F);
  return blas::size_of(type) / (takes_real_part ? 2 : 1);
}

/// Waiting also makes the capture fail, so that no graph comes of it that lacks this call.
void refuse_capture(cudaStream_t stream) {
  if (!is_capturing(stream)) return;
  driver::cuStreamSynchronize(stream);
  reject(CUBLAS_STATUS_INTERNAL_ERROR, "a capture cannot wait for a result on the host");
}

bool is_host_memory(const void* address) {
  int type = 0;
  return driver::cuPointerGetAttribute(&type, driver::CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address) ==
             0 &&
         type == cudaMemoryTypeHost;
}

}  // namespace

void queue_reduction(const Reduction& problem, cudaDataType type, const blas::HandleState& state) {
  constexpr const char* not_fetched = "the result could not be fetched";
  const bool is_for_host = state.pointer_mode == CUBLAS_POINTER_MODE_HOST;
  if (is_for_host && problem.count == 0) {
    std::memset(problem.result, 0, result_size(problem, type));
    return;
  }
  const Launcher launcher(state.stream);
  if (is_for_host) refuse_capture(state.stream);
  const Kernel kernel = launcher.load(concat("portable_reduce_", name_of(type)));

  Index blocks = std::clamp<Index>(problem.count / least_in_a_block, 1, most_blocks);
  // The caller's workspace would stay locked while the host waits.
  const Scratch scratch(launcher.generation(), state.stream,
                        is_for_host ? std::nullopt : state.workspace,
                        blocks > 1 || is_for_host ? (blocks + 1) * Index{sizeof(Partial)} : 0);
  ReductionArguments arguments{problem, reinterpret_cast<Partial*>(scratch.data()), 0};
  if (arguments.partials == nullptr) {
    check(is_for_host ? cudaErrorMemoryAllocation : 0, "no memory is left for the result");
    blocks = 1;
  }
  if (is_for_host) arguments.problem.result = arguments.partials + blocks;
  launcher.launch(kernel, {{blocks, 1, 1}, vector_threads}, &arguments);
  arguments.partial_count = static_cast<int>(blocks);
  if (blocks > 1) launcher.launch(kernel, {{1, 1, 1}, vector_threads}, &arguments);

  if (is_for_host) {
    check(driver::cuMemcpyAsync(problem.result, arguments.problem.result,
                                result_size(problem, type), state.stream),
          not_fetched);
  }
  // With cuBLAS, the 0 of an empty reduction is in pinned memory when the call returns.
  if (is_for_host ||
      (problem.count == 0 && is_host_memory(problem.result) && !is_capturing(state.stream)))
    check(driver::cuStreamSynchronize(state.stream), not_fetched);
}

}  // namespace cublas_lazy::builtin
