// Reduces a GEMM to the facts that a plan is chosen by, and queues the best plan.
#include "loader/os.hpp"
#include "src/builtin/blas/gemm_call.hpp"
#include "src/builtin/blas/plan_memory.hpp"
#include "src/builtin/blas/routines.hpp"
#include "src/frontend/arguments.hpp"

namespace cublas_lazy::builtin {
namespace {

using frontend::Gemm;

int bytes_of(cudaDataType type) { return static_cast<int>(frontend::size_of(type)); }

Storage storage_of(cudaDataType type) {
  return type == CUDA_R_16F ? Storage::f16 : type == CUDA_R_16BF ? Storage::bf16 : Storage::as_sum;
}

/// NVIDIA's libraries obey this variable too.
bool may_round_to_tf32(const Gemm& problem) {
  return problem.allows_tf32 == true && os::environment("NVIDIA_TF32_OVERRIDE") != "0";
}

Numbers numbers_of(const Gemm& problem) {
  switch (problem.a.type) {
    case CUDA_R_16F: return Numbers::f16;
    case CUDA_R_16BF: return Numbers::bf16;
    case CUDA_R_64F: return Numbers::f64;
    case CUDA_C_32F: return may_round_to_tf32(problem) ? Numbers::ctf32 : Numbers::c32;
    case CUDA_C_64F: return Numbers::c64;
    case CUDA_C_8I: return Numbers::ci8;
    case CUDA_R_8I: return problem.c.type == CUDA_R_32F ? Numbers::i8f : Numbers::i8;
    default: return may_round_to_tf32(problem) ? Numbers::tf32 : Numbers::f32;
  }
}

/// Steps that are never taken are set to what suits the kernels.
StoredBatch stored(const Gemm& problem, const frontend::Operand& operand, Index rows, Index columns,
                   bool runs_along_k) {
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
      runs_along_k,
      operand.operation == CUBLAS_OP_C};
  return {matrix, rows, columns, problem.batch_count, size};
}

StoredBatch stored_input(const Gemm& problem, const frontend::Operand& operand, Index lines,
                         bool runs_along_k) {
  // One row without gaps is also one column.
  return runs_along_k || (lines == 1 && operand.leading_dimension == 1)
             ? stored(problem, operand, problem.k, lines, true)
             : stored(problem, operand, lines, problem.k, false);
}

MatrixFacts facts_of(const StoredBatch& batch) {
  const GemmMatrix& matrix = batch.matrix;
  return {batch.element_bytes, matrix.runs_along_k, is_aligned(batch), suits_engine(batch),
          matrix.batch_stride == 0 && !matrix.is_pointer_array};
}

GemmArguments arguments_of(const Gemm& problem, const std::array<StoredBatch, 3>& matrices) {
  const auto scalar = [&](const void* value) {
    return frontend::scalar_of(value, frontend::size_of(problem.scalar_type),
                               problem.scalars_on_device);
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
  arguments.parts = 1;
  return arguments;
}

}  // namespace

GemmCall::GemmCall(const Gemm& problem, const frontend::HandleState& state)
    : state_(state),
      given_{stored_input(problem, problem.a, problem.m, problem.a.operation != CUBLAS_OP_N),
             stored_input(problem, problem.b, problem.n, problem.b.operation == CUBLAS_OP_N),
             stored(problem, problem.c, problem.m, problem.n, false)},
      whole_(arguments_of(problem, given_)),
      facts_{numbers_of(problem),
             std::max(bytes_of(problem.scalar_type), 4),
             problem.m,
             problem.n,
             problem.k,
             problem.batch_count,
             {facts_of(given_[0]), facts_of(given_[1])},
             facts_of(given_[2])},
      launcher_(state.stream),
      card_(launcher_.card()) {
  // The engine writes whole runs of 16 bytes, which would reach into a column's padding.
  if (problem.m % 16 * given_[2].element_bytes % 16 != 0 ||
      (facts_.output.is_shared && problem.batch_count > 1)) {
    facts_.output.suits_engine = false;
  }
  if (state.workspace)
    card_.scratch_bytes = static_cast<Index>(std::min(state.workspace->bytes, size_t{1} << 60));
}

void queue_gemm(const Gemm& problem, const frontend::HandleState& state) {
  GemmCall call(problem, state);
  const auto queue_best_for = [&](const Card& card) {
    const std::optional<Plan> plan = remembered_best_plan(call.facts(), card);
    require(plan.has_value(), CUBLAS_STATUS_INVALID_VALUE,
            "the sizes reach past the end of memory");
    return call.queue(*plan);
  };
  if (queue_best_for(call.card())) return;
  // These plans need neither memory nor maps.
  Card plain = call.card();
  plain.tier = std::min(plain.tier, Tier::tensor);
  plain.scratch_bytes = 0;
  queue_best_for(plain);
}

}  // namespace cublas_lazy::builtin
