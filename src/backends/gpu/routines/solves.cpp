// Chooses among the three kernels that solve with a triangle.
#include <algorithm>

#include "src/backends/gpu/launch/driver_error.hpp"
#include "src/backends/gpu/launch/scratch.hpp"
#include "src/backends/gpu/routines/kernels.hpp"
#include "src/backends/gpu/routines/routines.hpp"
#include "src/blas/ops/host_numbers.hpp"

namespace cublas_lazy::builtin {
namespace {

void launch_small(SmallSolveArguments arguments, cudaStream_t stream) {
  constexpr Index most_columns_per_team = 32;
  const Solve& problem = arguments.problem;
  const Launcher launcher(stream);
  const int width = 1 << log2_of_width_for(problem.a.rows);
  // Each team loads the matrix anew, so there are only as many as it takes to fill the device.
  const Index enough_teams = Index{launcher.device().multiprocessors} * 2048 / width;
  const Index columns = std::clamp<Index>(problem.b.columns * problem.batch_count / enough_teams, 1,
                                          most_columns_per_team);
  const Index teams = blocks_for(problem.b.columns, columns);
  arguments.teams_per_matrix = static_cast<unsigned>(teams);
  arguments.columns_per_team = static_cast<unsigned>(blocks_for(problem.b.columns, teams));
  const Index blocks = blocks_for(teams * problem.batch_count, small_solve_threads / width);
  launcher.launch(kernel_for(launcher, concat("small_solve_", width), problem.b.type),
                  {{blocks, 1, 1}, small_solve_threads}, &arguments);
}

bool try_chain(const Solve& problem, const blas::Queue& queue) {
  const Launcher launcher(queue.stream);
  const Kernel kernel = kernel_for(launcher, "chain_solve", problem.b.type);
  const Index bytes = 8 + 2 * problem.b.rows * blas::size_of(problem.b.type);
  const Scratch scratch(launcher.generation(), queue, bytes);
  if (scratch.data() == nullptr) return false;
  check(driver::cuMemsetD8Async(scratch.data(), static_cast<unsigned char>(0),
                                static_cast<size_t>(bytes), queue.stream),
        "the scratch could not be cleared");
  const ChainArguments arguments{problem, reinterpret_cast<unsigned long long*>(scratch.data())};
  Launcher::Shape shape{{blocks_for(problem.b.rows, chain_rows), 1, 1}, vector_threads};
  shape.allows_dependent_launch = false;
  launcher.launch(kernel, shape, &arguments);
  return true;
}

}  // namespace

bool queue_solve(const Solve& problem, const blas::Queue& queue) {
  const Matrix& b = problem.b;
  if (b.rows <= largest_in_warp) {
    launch_small({problem, {}, nullptr, false, false, 0, 0}, queue.stream);
    return true;
  }
  if (b.rows <= largest_in_block(blas::size_of(b.type))) {
    launch_blocks(queue.stream, b.rows <= 64 ? "block_solve_64" : "block_solve_128", b.type,
                  blocks_for(b.columns, solved_columns_in_block) * problem.batch_count, problem);
    return true;
  }
  return b.columns == 1 && problem.batch_count == 1 && try_chain(problem, queue);
}

bool queue_solve(const LuSolve& problem, const blas::Queue& queue) {
  if (problem.b.rows > largest_in_warp) return false;
  const Solve solve{blas::constant(problem.b.type, 1), problem.factors, problem.b,
                    problem.batch_count};
  launch_small({solve, problem.pivots, problem.infos, true, problem.is_transposed, 0, 0},
               queue.stream);
  return true;
}

}  // namespace cublas_lazy::builtin
