// Chooses a GEMM's kernel, and covers C with its tiles.
#include <climits>

#include "loader/os.hpp"
#include "loader/text.hpp"
#include "src/builtin/blas/kernels.hpp"
#include "src/builtin/blas/routines.hpp"
#include "src/frontend/arguments.hpp"

namespace cublas_lazy::builtin {
namespace {

using frontend::Gemm;
using frontend::size_of;

Storage storage_of(cudaDataType type) {
  return type == CUDA_R_16F ? Storage::f16 : type == CUDA_R_16BF ? Storage::bf16 : Storage::as_sum;
}

GemmMatrix matrix_of(const frontend::Operand& operand, bool runs_along_k) {
  const bool is_complex =
      operand.type == CUDA_C_8I || operand.type == CUDA_C_32F || operand.type == CUDA_C_64F;
  require(
      reinterpret_cast<uintptr_t>(operand.data) % (size_of(operand.type) / (is_complex ? 2 : 1)) ==
          0,
      CUBLAS_STATUS_INVALID_VALUE, "a matrix is not aligned to its elements");
  return {const_cast<void*>(operand.data), operand.leading_dimension, operand.batch_stride,
          runs_along_k, operand.operation == CUBLAS_OP_C};
}

GemmArguments arguments_of(const Gemm& problem) {
  const auto scalar = [&](const void* value) {
    return frontend::scalar_of(value, size_of(problem.scalar_type), problem.scalars_on_device);
  };
  return {problem.m,
          problem.n,
          problem.k,
          matrix_of(problem.a, problem.a.operation != CUBLAS_OP_N),
          matrix_of(problem.b, problem.b.operation == CUBLAS_OP_N),
          matrix_of(problem.c, false),
          scalar(problem.alpha),
          scalar(problem.beta),
          storage_of(problem.scalar_type),
          storage_of(problem.c.type),
          problem.uses_pointer_arrays,
          0};
}

bool suits_tensor_cores(const Gemm& problem, const GemmArguments& arguments) {
  switch (problem.a.type) {
    case CUDA_R_16F:
    case CUDA_R_16BF:
    case CUDA_R_64F: return true;
    // NVIDIA's libraries obey this variable too.
    case CUDA_R_32F:
      return problem.allows_tf32 == true && os::environment("NVIDIA_TF32_OVERRIDE") != "0";
    case CUDA_R_8I:
      return problem.c.type == CUDA_R_32I && arguments.a.runs_along_k && arguments.b.runs_along_k;
    default: return false;
  }
}

struct Plan {
  std::string job;
  int tile;
  int threads;
  int shared_bytes;
};

Plan plan_for(const Gemm& problem, const GemmArguments& arguments, Tier tier) {
  const int sum_size = std::max(static_cast<int>(size_of(problem.scalar_type)), 4);
  const cudaDataType type = problem.a.type;
  if (tier >= Tier::tensor && suits_tensor_cores(problem, arguments)) {
    return {concat("gemm_", type == CUDA_R_32F ? "tf32" : name_of(type),
                   arguments.a.runs_along_k ? "_t" : "_n", arguments.b.runs_along_k ? "n" : "t"),
            tensor_tile, tensor_threads(sum_size), tensor_shared_bytes};
  }
  const bool sums_bytes_as_floats = type == CUDA_R_8I && problem.c.type == CUDA_R_32F;
  return {concat("gemm_", name_of(type), sums_bytes_as_floats ? "f" : ""), portable_tile(sum_size),
          portable_threads, 0};
}

}  // namespace

void queue_gemm(const Gemm& problem, cudaStream_t stream) {
  GemmArguments arguments = arguments_of(problem);
  const Launcher launcher(stream);
  const Plan plan = plan_for(problem, arguments, launcher.tier());
  Index blocks = 0;
  require(!__builtin_mul_overflow(blocks_for(problem.m, plan.tile),
                                  blocks_for(problem.n, plan.tile), &blocks) &&
              !__builtin_mul_overflow(blocks, problem.batch_count, &blocks),
          CUBLAS_STATUS_INVALID_VALUE, "the sizes reach past the end of memory");
  while (arguments.first_block < blocks) {
    const Index count = std::min<Index>(blocks - arguments.first_block, INT_MAX);
    launcher.launch(plan.job, {count, plan.threads, plan.shared_bytes}, &arguments);
    arguments.first_block += count;
  }
}

}  // namespace cublas_lazy::builtin
