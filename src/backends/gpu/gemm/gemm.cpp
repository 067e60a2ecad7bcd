// Reduces a GEMM to the facts that a plan is chosen by, and queues the best plan.
#include "src/backends/gpu/gemm/gemm.hpp"

#include "loader/os/os.hpp"
#include "src/backends/gpu/gemm/call.hpp"
#include "src/backends/gpu/gemm/plan_cache.hpp"
#include "src/blas/ops/views.hpp"
#include "src/core/errors.hpp"

namespace cublas_lazy::builtin {
namespace {

int bytes_of(Type type) { return static_cast<int>(blas::size_of(type)); }

Storage storage_of(Type type) {
  return type == Type::f16    ? Storage::f16
         : type == Type::bf16 ? Storage::bf16
                              : Storage::as_accumulator;
}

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
  return {batch.element_bytes, matrix.is_k_major, is_aligned(batch), suits_tma(batch),
          matrix.batch_stride == 0 && !matrix.is_pointer_array};
}

GemmArguments arguments_of(const Product& problem, const std::array<StoredBatch, 3>& matrices) {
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
  arguments.splits = 1;
  return arguments;
}

}  // namespace

GemmCall::GemmCall(const Product& problem, const blas::Queue& queue)
    : queue_(queue),
      given_{stored_input(problem.a, problem.batch_count),
             stored_input(blas::transposed(problem.b), problem.batch_count),
             stored(problem.c, problem.batch_count, false)},
      whole_(arguments_of(problem, given_)),
      facts_{precision_of(problem),
             std::max(bytes_of(problem.c.type), 4),
             whole_.m,
             whole_.n,
             whole_.k,
             problem.batch_count,
             {facts_of(given_[0]), facts_of(given_[1])},
             facts_of(given_[2]),
             whole_.written != Written::all},
      launcher_(queue.stream),
      device_(launcher_.device()) {
  // TMA stores 16 bytes at a time, which would reach into a column's padding.
  if (whole_.m % 16 * given_[2].element_bytes % 16 != 0 ||
      (facts_.output.is_shared && problem.batch_count > 1)) {
    facts_.output.suits_tma = false;
  }
  if (queue.workspace)
    device_.scratch_bytes = static_cast<Index>(std::min(queue.workspace->bytes, size_t{1} << 60));
}

void queue_gemm(const Product& problem, const blas::Queue& queue) {
  GemmCall call(problem, queue);
  const auto queue_best_for = [&](const DeviceFacts& device) {
    const std::optional<Plan> plan = cached_best_plan(call.facts(), device);
    require(plan.has_value(), CUBLAS_STATUS_INVALID_VALUE,
            "the sizes reach past the end of memory");
    return call.queue(*plan);
  };
  if (queue_best_for(call.device())) return;
  // These plans need neither a workspace nor tensor maps.
  DeviceFacts plain = call.device();
  plain.tier = std::min(plain.tier, Tier::tensor);
  plain.scratch_bytes = 0;
  queue_best_for(plain);
}

}  // namespace cublas_lazy::builtin
