// LU, QR, inverses, and the steps that go with them.
#include <algorithm>

#include "src/backends/gpu/routines/kernels.hpp"
#include "src/backends/gpu/routines/routines.hpp"

namespace cublas_lazy::builtin {
namespace {

/// With a thread for each row of a.
template <class Problem>
void launch_teams(const char* job, const Problem& problem, cudaStream_t stream) {
  const int log2_of_team = log2_for(problem.a.rows, 2, 8);
  launch_blocks(stream, concat(job, "_", 1 << log2_of_width_for(problem.a.rows)), problem.a.type,
                blocks_for(problem.batch_count, vector_threads >> log2_of_team),
                TeamArguments<Problem>{problem, log2_of_team});
}

/// For the teams' taus, and their copies.
Index shared_bytes_of(const QrArguments& arguments) {
  const QrFactorisation& problem = arguments.problem;
  return Index{vector_threads / arguments.team} *
         (1 + (problem.a.columns + problem.b.columns) * arguments.pitch) *
         blas::size_of(problem.a.type);
}

QrArguments plan_qr(const QrFactorisation& problem, const DeviceFacts& device) {
  constexpr Index bytes_for_several_blocks = 48 << 10;
  const Index rows = problem.a.rows;
  const Index columns = problem.a.columns + problem.b.columns;
  const int group = 1 << log2_for(rows / 16, 0, 5);
  if (rows <= device.shared_bytes) {
    // An odd number of groups apart, so that neighbouring columns lie in other banks.
    const auto pitch = static_cast<int>((blocks_for(rows, group) | 1) * group);
    QrArguments staged{problem, 1 << log2_for(columns * group, 0, 8), group, pitch};
    while (staged.team < vector_threads && shared_bytes_of(staged) > bytes_for_several_blocks)
      staged.team *= 2;
    if (shared_bytes_of(staged) <= device.shared_bytes) return staged;
  }
  return {problem, vector_threads, columns < 32 ? 32 : 8, 0};
}

}  // namespace

bool queue_lu(const LuFactorisation& problem, const blas::Queue& queue) {
  if (problem.a.columns > largest_in_warp) return false;
  if (problem.a.rows <= vector_threads) {
    launch_teams("lu", problem, queue.stream);
  } else {
    launch_blocks(queue.stream, "tall_lu", problem.a.type, problem.batch_count, problem);
  }
  return true;
}

bool queue_inversion(const Inversion& problem, const blas::Queue& queue) {
  if (problem.a.columns > largest_in_warp) return false;
  launch_teams("invert", problem, queue.stream);
  return true;
}

void queue_qr(const QrFactorisation& problem, const blas::Queue& queue) {
  const Launcher launcher(queue.stream);
  const QrArguments arguments = plan_qr(problem, launcher.device());
  const Index blocks = blocks_for(problem.batch_count, vector_threads / arguments.team);
  launcher.launch(kernel_for(launcher, "qr", problem.a.type, true),
                  {{blocks, 1, 1}, vector_threads, static_cast<int>(shared_bytes_of(arguments))},
                  &arguments);
}

void queue_swaps(const RowSwaps& problem, const blas::Queue& queue) {
  launch_blocks(queue.stream, "swap_rows", problem.b.type,
                blocks_for(problem.b.columns, swapped_columns_in_block) * problem.batch_count,
                problem);
}

void queue_check(const DiagonalCheck& problem, const blas::Queue& queue) {
  launch_blocks(queue.stream, "check_diagonal", problem.a.type,
                blocks_for(problem.batch_count, vector_threads / 32), problem);
}

}  // namespace cublas_lazy::builtin
