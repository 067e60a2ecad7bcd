// Level 1.
#include <algorithm>
#include <cstring>

#include "src/backends/gpu/launch/driver_error.hpp"
#include "src/backends/gpu/launch/scratch.hpp"
#include "src/backends/gpu/routines/kernels.hpp"
#include "src/backends/gpu/routines/routines.hpp"

namespace cublas_lazy::builtin {
namespace {

constexpr int most_blocks = 1024;
constexpr Index units_in_a_block = Index{chunks_in_flight} * vector_threads;

/// One for each block, and one as room for a result on its way to the host.
static_assert((most_blocks + 1) * sizeof(Partial) <= scratch_reserve_bytes);

size_t result_size(const Reduction& problem) {
  if (gives_index(problem.kind)) return problem.has_wide_index ? 8 : 4;
  return static_cast<size_t>(blas::size_of(problem.result_type));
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

void queue_map(const VectorMap& problem, const blas::Queue& queue) {
  const Matrix& y = problem.y;
  const Index in_a_unit =
      is_chunked(problem.x) && is_chunked(y) ? chunk_bytes / blas::size_of(y.type) : 1;
  launch_blocks(queue.stream, "map_vectors", y.type,
                blocks_for(y.rows, units_in_a_block * in_a_unit), problem);
}

void queue_rotation(const RotationSetup& problem, const blas::Queue& queue) {
  launch_blocks(queue.stream, "make_rotation", problem.part_type, 1, problem, 1);
}

void queue_reduction(const Reduction& problem, bool is_for_host, const blas::Queue& queue) {
  constexpr const char* not_fetched = "the result could not be fetched";
  const Index count = problem.x.rows;
  if (is_for_host && count == 0) {
    std::memset(problem.result, 0, result_size(problem));
    return;
  }
  const Launcher launcher(queue.stream);
  if (is_for_host) refuse_capture(queue.stream);
  const Kernel kernel = kernel_for(launcher, "reduce", problem.x.type);

  Index blocks = blocks_for(count * blas::size_of(problem.x.type), units_in_a_block * chunk_bytes);
  // A second launch takes as long as a few turns of one block.
  blocks = blocks <= 2 ? 1 : std::min<Index>(blocks, most_blocks);
  // The caller's workspace would stay locked while the host waits.
  const Scratch scratch(launcher.generation(), is_for_host ? blas::Queue{queue.stream} : queue,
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
    check(driver::cuMemcpyAsync(problem.result, arguments.problem.result, result_size(problem),
                                queue.stream),
          not_fetched);
  }
  // With cuBLAS, the 0 of an empty reduction is in pinned memory when the call returns.
  if (is_for_host || (count == 0 && is_host_memory(problem.result) && !is_capturing(queue.stream)))
    check(driver::cuStreamSynchronize(queue.stream), not_fetched);
}

}  // namespace cublas_lazy::builtin
