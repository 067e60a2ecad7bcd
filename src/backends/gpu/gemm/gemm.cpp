// Reduces a GEMM to the facts that a plan is chosen by, and queues the best plan.
#include "src/backends/gpu/gemm/gemm.hpp"

#include "loader/os/os.hpp"
#include "src/backends/gpu/gemm/call.hpp"
#include "src/backends/gpu/gemm/plan_cache.hpp"
#include "src/blas/api/arguments.hpp"

namespace cublas_lazy::builtin {
namespace {

using blas::Gemm;

int bytes_of(cudaDataType type) { return static_cast<int>(blas::size_of(type)); }

Storage storage_of(cudaDataType type) {
  return type == CUDA_R_16F    ? Storage::f16
         : type == CUDA_R_16BF ? Storage::bf16
                               : Storage::as_accumulator;
}

/// NVIDIA's libraries obey this variable too.
bool may_round_to_tf32(const Gemm& problem) {
  return problem.allows_tf32 == true && os::environment("NVIDIA_TF32_OVERRIDE") != "0";
}

Precision precision_of(const Gemm& problem) {
  switch (problem.a.type) {
    case CUDA_R_16F: return Precision::f16;
    case CUDA_R_16BF: return Precision::bf16;
    case CUDA_R_64F: return Precision::f64;
    case CUDA_C_32F: return may_round_to_tf32(problem) ? Precision::ctf32 : Precision::c32;
    case CUDA_C_64F: return Precision::c64;
    case CUDA_C_8I: return Precision::ci8;
    case CUDA_R_8I: return problem.c.type == CUDA_R_32F ? Precision::i8f : Precision::i8;
    default: return may_round_to_tf32(problem) ? Precision::tf32 : Precision::f32;
  }
}

/// A stride that is never used, as that of a single column, is set to an aligned value.
StoredBatch stored(const Gemm& problem, const blas::Operand& operand, Index rows, Index columns,
                   bool is_k_major) {
  const int size = bytes_of(operand.type);
  const bool is_complex =
      operand.type == CUDA_C_8I || operand.type == CUDA_C_32F || operand.type == CUDA_C_64F;
  require(reinterpret_cast<uintptr_t>(operand.data) %
                  static_cast<uintptr_t>(is_complex ? size / 2 : size) ==
              0,
          CUBLAS_STATUS_INVALID_VALUE, "a matrix is not aligned to its elements");
  const GemmMatrix matrix{
      const_cast<void*>(operand.data),
      columns == 1 ? padded(std::max<Index>(rows, 1), size) : operand.leading_dimension,
      problem.batch_count == 1 ? 0 : operand.batch_stride,
      problem.uses_pointer_arrays,
      is_k_major,
      operand.operation == CUBLAS_OP_C};
  return {matrix, rows, columns, problem.batch_count, size};
}

StoredBatch stored_input(const Gemm& problem, const blas::Operand& operand, Index lines,
                         bool is_k_major) {
  // A single contiguous line is K-major, whatever its transpose.
  return is_k_major || (lines == 1 && operand.leading_dimension == 1)
             ? stored(problem, operand, problem.k, lines, true)
             : stored(problem, operand, lines, problem.k, false);
}

MatrixFacts facts_of(const StoredBatch& batch) {
  const GemmMatrix& matrix = batch.matrix;
  return {batch.element_bytes, matrix.is_k_major, is_aligned(batch), suits_tma(batch),
          matrix.batch_stride == 0 && !matrix.is_pointer_array};
}

GemmArguments arguments_of(const Gemm& problem, const std::array<StoredBatch, 3>& matrices) {
  const auto scalar = [&](const void* value) {
    return blas::scalar_of(value, blas::size_of(problem.scalar_type), problem.scalars_on_device);
  };
  GemmArguments arguments{};
  arguments.m = problem.m;
  arguments.n = problem.n;
  arguments.k = problem.k;
  arguments.a = matrices[0].matrix;
  arguments.b = matrices[1].matrix;
  arguments.c = matrices[2].matrix;
  arguments.alpha = scalar(problem.alpha);
  arguments.beta = scalar(problem.beta);
  arguments.scalar_storage = storage_of(problem.scalar_type);
  arguments.c_storage = storage_of(problem.c.type);
  arguments.splits = 1;
  return arguments;
}

}  // namespace

GemmCall::GemmCall(const Gemm& problem, const blas::HandleState& state)
    : state_(state),
      given_{stored_input(problem, problem.a, problem.m, problem.a.operation != CUBLAS_OP_N),
             stored_input(problem, problem.b, problem.n, problem.b.operation == CUBLAS_OP_N),
             stored(problem, problem.c, problem.m, problem.n, false)},
      whole_(arguments_of(problem, given_)),
      facts_{precision_of(problem),
             std::max(bytes_of(problem.scalar_type), 4),
             problem.m,
             problem.n,
             problem.k,
             problem.batch_count,
             {facts_of(given_[0]), facts_of(given_[1])},
             facts_of(given_[2])},
      launcher_(state.stream),
      device_(launcher_.device()) {
  // TMA stores 16 bytes at a time, which would reach into a column's padding.
  if (problem.m % 16 * given_[2].element_bytes % 16 != 0 ||
      (facts_.output.is_shared && problem.batch_count > 1)) {
    facts_.output.suits_tma = false;
  }
  if (state.workspace)
    device_.scratch_bytes = static_cast<Index>(std::min(state.workspace->bytes, size_t{1} << 60));
}

void queue_gemm(const Gemm& problem, const blas::HandleState& state) {
  GemmCall call(problem, state);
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
