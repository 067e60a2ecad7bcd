// Matrix-vector products, and what goes through a matrix element by element.
#include <algorithm>

#include "src/backends/gpu/gemm/gemm.hpp"
#include "src/backends/gpu/launch/scratch.hpp"
#include "src/backends/gpu/routines/kernels.hpp"
#include "src/backends/gpu/routines/routines.hpp"

namespace cublas_lazy::builtin {
namespace {

Index longest_row(const Matrix& a) { return std::min(a.columns, a.below + a.above + 1); }

Index blocks_of(const MatvecArguments& arguments) {
  return blocks_for(arguments.problem.c.rows * arguments.problem.batch_count,
                    vector_threads >> arguments.log2_of_sharers);
}

/// A warp reads along whichever way A is contiguous, and a thread gets a few terms at least.
MatvecArguments unsplit(const Product& problem) {
  const Matrix& a = problem.a;
  const Index terms = longest_row(a);
  if (!lies_by_columns(a) || a.rows == 1)
    return {problem, a.columns, log2_for(terms / 16, terms > 8 ? 2 : 0, 5), true, false};
  // Where rows start at different columns, neighbours meet in a column only if several share a row.
  const bool is_ragged = a.below < a.rows - 1;
  const int for_few_rows = 8 - log2_for(a.rows * problem.batch_count, 2, 6);
  const int log2_of_sharers =
      std::min(log2_for(terms / (is_ragged ? 8 : 64), 0, 6), std::max(for_few_rows, 3));
  return {problem, a.columns, log2_of_sharers, false, false};
}

/// Enough to fill the device several times, so that the last blocks leave little of it idle.
Index splits_for(const MatvecArguments& whole, const DeviceFacts& device) {
  constexpr Index least_terms_in_thread = 32;
  const Matrix& a = whole.problem.a;
  // The kernel that adds the splits up takes and gives one type.
  if (blas::size_of(a.type) < 4 || longest_row(a) < a.columns) return 1;
  const Index most = (a.columns >> whole.log2_of_sharers) / least_terms_in_thread;
  return most < 4
             ? 1
             : std::clamp<Index>(Index{32} * device.multiprocessors / blocks_of(whole), 1, most);
}

void launch_matvec(const Launcher& launcher, const MatvecArguments& arguments, Index splits) {
  launcher.launch(kernel_for(launcher, "matvec", arguments.problem.a.type),
                  {{blocks_of(arguments), splits, 1}, vector_threads}, &arguments);
}

Matrix partial_sums(const Product& problem, const Scratch& scratch, Index count) {
  return blas::dense(scratch.data(), problem.c.type, problem.c.rows, count, problem.c.rows);
}

/// Adds up each row of the partial sums, and scales it into c.
void launch_total(const Launcher& launcher, Product problem, const Matrix& sums) {
  problem.a = sums;
  problem.b = {};
  // Few rows of many sums, so as many threads as possible share each.
  const int log2_of_sharers = log2_for(sums.columns / 8, 0, sums.rows < 1024 ? 6 : 3);
  launch_matvec(launcher, {problem, sums.columns, log2_of_sharers, false, false}, 1);
}

template <class Problem>
void launch_strips(const char* job, Type type, const Problem& problem, const Matrix& out,
                   Index batch_count, bool mixes_layouts, cudaStream_t stream) {
  mixes_layouts = mixes_layouts && out.rows > 32;
  const int log2_of_rows = mixes_layouts ? 6 : log2_for(out.rows, 0, 8);
  const Index down = blocks_for(out.rows, Index{1} << log2_of_rows);
  const Index across =
      blocks_for(out.columns, Index{vector_threads >> log2_of_rows} * strip_length(size_of(type)));
  const StripLayout layout{log2_of_rows, mixes_layouts, static_cast<unsigned>(down),
                           static_cast<unsigned>(across)};
  launch_blocks(stream, job, type, down * across * batch_count,
                StripArguments<Problem>{problem, layout});
}

/// Whether GEMM takes it as it lies.
bool is_a_gemm(const Product& problem) {
  const Matrix& a = problem.a;
  return blas::is_general(a) && a.rows > 1 && a.columns > 1 &&
         std::min(a.row_step, a.column_step) == 1 && problem.b.row_step > 0 &&
         problem.c.row_step == 1;
}

}  // namespace

void queue_matvec(const Product& problem, const blas::Queue& queue) {
  if (is_a_gemm(problem)) {
    Product exact = problem;
    exact.allows_tf32 = false;
    return queue_gemm({exact}, std::nullopt, queue);
  }
  const Launcher launcher(queue.stream);
  MatvecArguments arguments = unsplit(problem);
  const Index splits = splits_for(arguments, launcher.device());
  const Index sums = splits > 1 ? problem.c.rows * splits * problem.batch_count : 0;
  const Scratch scratch(launcher.generation(), queue, sums * blas::size_of(problem.c.type));
  if (scratch.data() == nullptr) return launch_matvec(launcher, arguments, 1);

  arguments.problem.c = partial_sums(problem, scratch, splits);
  // Whole sectors, in whichever way A lies.
  arguments.split_length = blocks_for(blocks_for(problem.a.columns, splits), 32) * 32;
  arguments.is_split = true;
  launch_matvec(launcher, arguments, splits);
  launch_total(launcher, problem, arguments.problem.c);
}

bool queue_symmetric_matvec(const Product& problem, const blas::Queue& queue) {
  const Matrix& a = problem.a;
  const Index tiles = blocks_for(a.rows, symmetric_tile_side);
  const Launcher launcher(queue.stream);
  // So few tiles would leave most of the device idle. A warp takes each row of both halves instead.
  if (tiles * tiles <= launcher.device().multiprocessors / 3 && a.rows > 1) {
    MatvecArguments arguments{problem, a.columns, 5, true, false, blas::mirrored_half(a)};
    arguments.problem.a = blas::stored_half(a);
    if (blas::stores_nothing(arguments.mirror)) arguments.mirror = {};
    launch_matvec(launcher, arguments, 1);
    return true;
  }
  const bool is_plain = a.row_step == 1 && a.row_growth == 0 && longest_row(a) == a.columns &&
                        !a.is_conjugated && !problem.b.is_conjugated && problem.batch_count == 1;
  if (tiles == 1 || !is_plain) return false;
  const Scratch scratch(launcher.generation(), queue, a.rows * tiles * blas::size_of(a.type));
  if (scratch.data() == nullptr) return false;
  Product by_tiles = problem;
  by_tiles.c = partial_sums(problem, scratch, tiles);
  launcher.launch(kernel_for(launcher, "symmetric_matvec", a.type),
                  {{tiles, tiles, 1}, vector_threads}, &by_tiles);
  launch_total(launcher, problem, by_tiles.c);
  return true;
}

void queue_map(const MatrixMap& problem, const blas::Queue& queue) {
  const auto lies_by_rows = [](const Matrix& matrix) {
    return matrix.column_step == 1 && matrix.row_step > 1;
  };
  const Type type = problem.out.type;
  const Type real = type == Type::i32 || type == Type::f64 ? Type::f64 : Type::f32;
  launch_strips(converts(problem) ? "convert_matrices" : "map_matrices",
                converts(problem) ? real : type, problem, problem.out, problem.batch_count,
                lies_by_rows(problem.a) || lies_by_rows(problem.b), queue.stream);
}

void queue_update(const RankUpdate& problem, const blas::Queue& queue) {
  launch_strips("update_rank", problem.a.type, problem, problem.a, 1, false, queue.stream);
}

}  // namespace cublas_lazy::builtin
