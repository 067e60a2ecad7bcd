// Reduces a GEMM to the facts that a plan is chosen by, and queues the best plan.
#include "src/backends/gpu/gemm/gemm.hpp"

#include "loader/os/os.hpp"
#include "src/backends/gpu/gemm/call.hpp"
#include "src/backends/gpu/gemm/emulation.hpp"
#include "src/backends/gpu/gemm/geometry.hpp"
#include "src/backends/gpu/gemm/plan_cache.hpp"
#include "src/blas/ops/host_numbers.hpp"
#include "src/blas/ops/views.hpp"
#include "src/core/errors.hpp"

namespace cublas_lazy::builtin {
namespace {

int bytes_of(Type type) { return static_cast<int>(blas::size_of(type)); }

/// NVIDIA's libraries obey this variable too.
bool may_round_to_tf32(const Product& problem) {
  return problem.allows_tf32 && os::environment("NVIDIA_TF32_OVERRIDE") != "0";
}

Precision precision_of(const Product& problem) {
  switch (problem.a.type) {
    case Type::f16: return Precision::f16;
    case Type::bf16: return Precision::bf16;
    case Type::f64: return Precision::f64;
    case Type::c32: return may_round_to_tf32(problem) ? Precision::ctf32 : Precision::c32;
    case Type::c64: return Precision::c64;
    case Type::e4m3:
    case Type::e5m2: return Precision::fp8;
    case Type::ci8: return Precision::ci8;
    case Type::i8: return problem.c.type == Type::f32 ? Precision::i8f : Precision::i8;
    default: return may_round_to_tf32(problem) ? Precision::tf32 : Precision::f32;
  }
}

/// For a matrix that lies by columns. A stride that is never used, as that of a single column, is
/// set to an aligned value.
StoredBatch stored(const Matrix& operand, Index batch_count, bool is_k_major) {
  const int size = bytes_of(operand.type);
  const auto alignment = static_cast<uintptr_t>(bytes_of(blas::real_type_of(operand.type)));
  require(reinterpret_cast<uintptr_t>(operand.data) % alignment == 0, CUBLAS_STATUS_INVALID_VALUE,
          "a matrix is not aligned to its elements");
  const bool is_array = operand.is_pointer_array;
  const GemmMatrix matrix{
      static_cast<char*>(operand.data) + (is_array ? 0 : operand.offset * size),
      operand.columns == 1 ? padded(std::max<Index>(operand.rows, 1), size) : operand.column_step,
      batch_count == 1 ? 0 : operand.batch_step,
      is_array,
      is_k_major,
      operand.is_conjugated,
      is_array ? operand.offset : 0};
  return {matrix, operand.rows, operand.columns, batch_count, size};
}

/// Takes A, or the transpose of B.
StoredBatch stored_input(const Matrix& lines, Index batch_count) {
  return lines.column_step == 1 ? stored(blas::transposed(lines), batch_count, true)
                                : stored(lines, batch_count, false);
}

MatrixFacts facts_of(const StoredBatch& batch) {
  const GemmMatrix& matrix = batch.matrix;
  return {batch.element_bytes,
          matrix.is_k_major,
          is_aligned(batch),
          suits_tma(batch),
          matrix.batch_stride == 0 && !matrix.is_pointer_array,
          alignment_of(batch)};
}

GemmArguments arguments_of(const FusedProduct& fused, const std::array<StoredBatch, 3>& matrices) {
  const Product& problem = fused.product;
  const Matrix& c = problem.c;
  GemmArguments arguments{};
  arguments.m = c.rows;
  arguments.n = c.columns;
  arguments.k = problem.a.columns;
  arguments.a = matrices[0].matrix;
  arguments.b = matrices[1].matrix;
  arguments.c = matrices[2].matrix;
  arguments.alpha = problem.alpha;
  arguments.beta = problem.beta;
  arguments.c_storage = storage_of(c.type);
  if (!blas::is_general(c)) arguments.written = blas::is_lower(c) ? Written::lower : Written::upper;
  arguments.has_real_diagonal = c.diagonal == Diagonal::real;
  arguments.a_structure = {blas::is_lower(problem.a), problem.a.symmetry, problem.a.diagonal};
  arguments.splits = Divisor::of(1);
  arguments.epilogue = fused.epilogue;
  if (fused.epilogue.c.data == nullptr)
    arguments.epilogue.c = {arguments.c.data, arguments.c.leading_dimension,
                            arguments.c.batch_stride};
  return arguments;
}

/// A row whose elements are neighbours is a column too, and columns have a kernel of their own.
FusedProduct with_a_row_as_column(FusedProduct problem) {
  const Matrix& c = problem.product.c;
  if (c.rows == 1 && c.column_step == 1 && !Fusion(problem).is_needed())
    problem.product = blas::transposed(problem.product);
  return problem;
}

/// Columns shorter than a chunk leave most of a vector kernel's lanes idle. With a long k, each row
/// of A does better as a dot product of its own.
FusedProduct with_few_rows_as_batch(FusedProduct problem) {
  constexpr Index least_k = 1024;
  Product& product = problem.product;
  const Matrix& a = product.a;
  const bool has_short_columns =
      a.rows > 1 && a.row_step == 1 && a.rows * bytes_of(a.type) < chunk_bytes;
  const bool is_one_matvec = product.batch_count == 1 && product.c.columns == 1 &&
                             product.b.row_step == 1 && blas::is_general(a) &&
                             blas::is_general(product.c) && !a.is_pointer_array &&
                             !product.b.is_pointer_array && !product.c.is_pointer_array;
  if (!has_short_columns || !is_one_matvec || a.columns < least_k || Fusion(problem).is_needed())
    return problem;
  product.batch_count = a.rows;
  for (Matrix* matrix : {&product.a, &product.c}) {
    *matrix = blas::rows_of(*matrix, {0, 1});
    matrix->batch_step = matrix->row_step;
  }
  product.b.batch_step = 0;
  product = blas::transposed(product);
  return problem;
}

bool queue_if_emulation_gains(const FusedProduct& problem, const GemmCall& native, const Plan& plan,
                              const blas::Queue& queue) {
  if (!problem.product.allows_emulation || problem.epilogue.c.data != nullptr ||
      !EmulatedGemm::takes(native))
    return false;
  const EmulatedGemm emulated(problem.product, native, queue);
  return emulated.time() < native.time_of(plan) && emulated.queue();
}

}  // namespace

GemmCall::GemmCall(const FusedProduct& problem, const blas::Queue& queue)
    : GemmCall(queue, with_few_rows_as_batch(with_a_row_as_column(problem))) {}

GemmCall::GemmCall(const blas::Queue& queue, const FusedProduct& problem)
    : queue_(queue),
      given_{stored_input(problem.product.a, problem.product.batch_count),
             stored_input(blas::transposed(problem.product.b), problem.product.batch_count),
             stored(problem.product.c, problem.product.batch_count, false)},
      whole_(arguments_of(problem, given_)),
      fusion_(problem),
      facts_{precision_of(problem.product),
             std::max(bytes_of(problem.product.c.type), 4),
             whole_.m,
             whole_.n,
             whole_.k,
             problem.product.batch_count,
             {facts_of(given_[0]), facts_of(given_[1])},
             facts_of(given_[2]),
             whole_.written != Written::all,
             fusion_.is_needed(),
             fusion_.promotes_sums()},
      launcher_(queue.stream),
      device_(launcher_.device()) {
  // TMA stores 16 bytes at a time, which would reach into a column's padding.
  if (whole_.m % 16 * given_[2].element_bytes % 16 != 0 ||
      (facts_.output.is_shared && problem.product.batch_count > 1)) {
    facts_.output.suits_tma = false;
  }
  facts_.may_read_output = !blas::is_known_to_be(whole_.beta, 0);
  facts_.stores_directly =
      facts_.output.suits_tma && !facts_.may_read_output && fusion_.fits_registers();
  if (const Matrix& a = problem.product.a; !blas::is_general(a))
    facts_.shape_of_a = a.symmetry != Symmetry::none ? ShapeOfA::symmetric : ShapeOfA::triangular;
  if (problem.multiprocessors > 0)
    device_.multiprocessors = std::min(device_.multiprocessors, problem.multiprocessors);
  if (queue.workspace)
    device_.scratch_bytes = static_cast<Index>(std::min(queue.workspace->bytes, size_t{1} << 60));
}

Plan GemmCall::best_plan_on(const DeviceFacts& device) const {
  const std::optional<Plan> best = cached_best_plan(facts_, device);
  if (!best) reject(CUBLAS_STATUS_INVALID_VALUE, "the sizes reach past the end of memory");
  return *best;
}

Plan GemmCall::best_plan() const {
  constexpr double least_gain = 1.05;
  const Plan within = best_plan_on(device_);
  if (!queue_.workspace || !queue_.workspace->may_be_exceeded) return within;
  DeviceFacts roomy = device_;
  roomy.scratch_bytes = launcher_.device().scratch_bytes;
  const Plan beyond = best_plan_on(roomy);
  if (scratch_bytes(beyond) <= device_.scratch_bytes) return within;
  return corrected_time_of(within) > least_gain * corrected_time_of(beyond) ? beyond : within;
}

void queue_gemm(const FusedProduct& problem, const std::optional<blas::Algorithm>& algorithm,
                const blas::Queue& queue) {
  GemmCall call(problem, queue);
  Plan plan = call.best_plan();
  if (algorithm && !plan.is_of(algorithm->family.id, algorithm->splits))
    plan = best_plan_of(algorithm->family.id, algorithm->splits, call.facts(), call.device())
               .value_or(plan);
  if (queue_if_emulation_gains(problem, call, plan, queue) || call.queue(plan)) return;
  const bool has_another = algorithm || (queue.workspace && queue.workspace->may_be_exceeded);
  if (has_another && call.queue(call.best_plan_on(call.device()))) return;
  // These plans need no tensor maps, and a workspace only for a bias gradient.
  DeviceFacts plain = call.device();
  plain.tier = std::min(plain.tier, Tier::tensor);
  plain.scratch_bytes = 0;
  require(call.queue(call.best_plan_on(plain)), CUBLAS_STATUS_ALLOC_FAILED,
          "there is no memory for the bias gradient's sums; give the workspace that the heuristic "
          "names");
}

bool queue_structured_gemm(const Product& problem, const blas::Queue& queue) {
  const Matrix& a = problem.a;
  const auto lies_in_lines = [](const Matrix& matrix) {
    return std::min(matrix.row_step, matrix.column_step) == 1 && matrix.row_growth == 0 &&
           matrix.column_growth == 0;
  };
  const bool is_whole_triangle =
      std::min(a.below, a.above) == 0 && std::max(a.below, a.above) >= a.rows - 1;
  if (blas::real_type_of(a.type) != Type::f64 || !is_whole_triangle || !lies_in_lines(a) ||
      problem.c.row_step != 1 || problem.c.columns == 1)
    return false;
  const GemmCall call({problem}, queue);
  return cached_best_plan(call.facts(), call.device()) && call.queue(call.best_plan());
}

}  // namespace cublas_lazy::builtin
