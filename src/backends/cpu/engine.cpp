// The cpu backend's Engine: checks that the matrices are where they claim, then multiplies.
#include <climits>

#include "loader/base/text.hpp"
#include "loader/os/published.hpp"
#include "src/backends/cpu/cpu.hpp"
#include "src/backends/cpu/heap.hpp"
#include "src/backends/cpu/loops.hpp"
#include "src/backends/cpu/tiled_gemm.hpp"
#include "src/blas/ops/engine.hpp"

namespace cublas_lazy::cpu {
namespace {

using blas::Extent;
using blas::Gemm;
using blas::Operand;

Published<SystemBlas> system_blas;

void* matrix_at(const Gemm& problem, const Operand& operand, int64_t index) {
  void* data = const_cast<void*>(operand.data);
  if (problem.uses_pointer_arrays) return static_cast<void**>(data)[index];
  const auto element_size = static_cast<int64_t>(blas::size_of(operand.type));
  return static_cast<char*>(data) + index * operand.batch_stride * element_size;
}

/// On a GPU an overrun is a fault. Here it would corrupt the program's heap.
void check_bounds(const Gemm& problem, const Operand& operand, Extent extent, const char* name) {
  const auto expect = [name](bool holds) {
    if (holds) return;
    reject(CUBLAS_STATUS_INVALID_VALUE, "a matrix is null or runs past the end of its allocation",
           name);
  };
  expect(operand.data != nullptr);
  const size_t size = blas::size_of(operand.type);
  const auto batches = static_cast<size_t>(problem.batch_count);
  const auto columns = static_cast<size_t>(extent.columns);
  size_t pitch = 0;
  size_t span = 0;
  expect(!__builtin_mul_overflow(operand.leading_dimension, size, &pitch) &&
         !__builtin_mul_overflow(pitch, columns - 1, &span) &&
         !__builtin_add_overflow(span, static_cast<size_t>(extent.rows) * size, &span));

  if (problem.uses_pointer_arrays) {
    expect(stays_in_block(operand.data, sizeof(void*), sizeof(void*), batches));
    for (int64_t index = 0; index < problem.batch_count; ++index) {
      const void* matrix = matrix_at(problem, operand, index);
      expect(matrix != nullptr && stays_in_block(matrix, 0, span, 1));
    }
    return;
  }
  // A negative stride puts the last matrix first.
  int64_t to_last = 0;
  expect(!__builtin_mul_overflow(operand.batch_stride, problem.batch_count - 1, &to_last) &&
         !__builtin_mul_overflow(to_last, static_cast<int64_t>(size), &to_last) &&
         to_last != INT64_MIN);
  const auto* first = static_cast<const char*>(operand.data);
  const std::optional<Block> block = block_at(first);
  expect(!block || block->kind == MemoryKind::registered || to_last >= block->start - first);
  expect(stays_in_block(first, static_cast<size_t>(std::max<int64_t>(to_last, 0)), span, 2));
}

char letter_of(cublasOperation_t operation) {
  return operation == CUBLAS_OP_N ? 'N' : operation == CUBLAS_OP_T ? 'T' : 'C';
}

bool fits_system_blas(const Gemm& problem) {
  // Some builds index with 32-bit products, so whole matrices must be that small.
  const auto is_small = [](const Operand& operand, int64_t rows, int64_t columns) {
    return operand.leading_dimension <=
           INT_MAX / blas::stored_extent(operand, rows, columns).columns;
  };
  return problem.k > 0 && is_small(problem.a, problem.m, problem.k) &&
         is_small(problem.b, problem.k, problem.n) && is_small(problem.c, problem.m, problem.n);
}

template <class Input, class Output, class Sum, class Scalar = Sum>
void multiply(const Gemm& problem) {
  const SystemBlas& blas = *system_blas.get();
  const Sum alpha = load_as<Sum, Scalar>(problem.alpha, 0);
  const Sum beta = load_as<Sum, Scalar>(problem.beta, 0);
  const bool is_direct =
      std::is_same_v<Input, Sum> && blas.is_usable() && fits_system_blas(problem);
  std::optional<TiledGemm<Input, Output, Sum>> tiled;
  if (!is_direct) tiled.emplace(problem, alpha, beta, blas);

  for (int64_t index = 0; index < problem.batch_count; ++index) {
    const void* a = problem.k > 0 ? matrix_at(problem, problem.a, index) : nullptr;
    const void* b = problem.k > 0 ? matrix_at(problem, problem.b, index) : nullptr;
    void* c = matrix_at(problem, problem.c, index);
    if (tiled) {
      tiled->run(a, b, c);
    } else {
      blas.gemm(letter_of(problem.a.operation), letter_of(problem.b.operation), problem.m,
                problem.n, problem.k, alpha, a, problem.a.leading_dimension, b,
                problem.b.leading_dimension, beta, c, problem.c.leading_dimension);
    }
  }
}

/// The front end has let only supported combinations through.
void multiply_by_type(const Gemm& problem) {
  using Complex = std::complex<float>;
  using DoubleComplex = std::complex<double>;
  const bool gives_f32 = problem.c.type == CUDA_R_32F;
  switch (problem.a.type) {
    case CUDA_R_16F:
      if (problem.scalar_type == CUDA_R_16F)
        return multiply<__half, __half, float, __half>(problem);
      return gives_f32 ? multiply<__half, float, float>(problem)
                       : multiply<__half, __half, float>(problem);
    case CUDA_R_16BF:
      return gives_f32 ? multiply<__nv_bfloat16, float, float>(problem)
                       : multiply<__nv_bfloat16, __nv_bfloat16, float>(problem);
    case CUDA_R_8I:
      return gives_f32 ? multiply<int8_t, float, float>(problem)
                       : multiply<int8_t, WrappingInt, WrappingInt>(problem);
    case CUDA_C_8I: return multiply<ComplexInt8, Complex, Complex>(problem);
    case CUDA_R_64F: return multiply<double, double, double>(problem);
    case CUDA_C_32F: return multiply<Complex, Complex, Complex>(problem);
    case CUDA_C_64F: return multiply<DoubleComplex, DoubleComplex, DoubleComplex>(problem);
    default: return multiply<float, float, float>(problem);
  }
}

class CpuEngine final : public blas::Engine {
 public:
  bool is_on_host() const override { return true; }
  uint64_t open_handle() const override { return 0; }
  void close_handle(uint64_t /*context*/) const override {}

  void combine(const Combination& problem, cudaDataType type,
               cudaStream_t /*stream*/) const override {
    compute(problem, type);
  }

  void gemv(const Gemv& problem, cudaDataType type, cudaStream_t /*stream*/) const override {
    compute(problem, type);
  }

  void reduce(const Reduction& problem, cudaDataType type,
              const blas::HandleState& /*state*/) const override {
    compute(problem, type);
  }

  void gemm(const Gemm& given, const blas::HandleState& /*state*/) const override {
    Gemm problem = given;
    // Here even the scalars "on the device" can be read.
    if (blas::scalar_equals(problem.alpha, problem.scalar_type, 0)) problem.k = 0;
    if (problem.k == 0 && blas::scalar_equals(problem.beta, problem.scalar_type, 1)) return;
    if (problem.k > 0) {
      check_bounds(problem, problem.a, blas::stored_extent(problem.a, problem.m, problem.k), "A");
      check_bounds(problem, problem.b, blas::stored_extent(problem.b, problem.k, problem.n), "B");
    }
    check_bounds(problem, problem.c, {problem.m, problem.n}, "C");
    multiply_by_type(problem);
  }

  void copy(const blas::StridedCopy& copy, cudaStream_t /*stream*/,
            bool /*is_synchronous*/) const override {
    require(stays_in_block(copy.to, copy.to_pitch, copy.width, copy.count) &&
                stays_in_block(copy.from, copy.from_pitch, copy.width, copy.count),
            CUBLAS_STATUS_MAPPING_ERROR, "the range runs past the end of its allocation");
    copy_runs(copy.to, copy.to_pitch, copy.from, copy.from_pitch, copy.width, copy.count);
  }

  void* allocate(size_t bytes) const override {
    void* memory = cpu::allocate(bytes, MemoryKind::device);
    require(memory != nullptr, CUBLAS_STATUS_ALLOC_FAILED, "the host has too little memory");
    return memory;
  }

  void release(void* memory) const override {
    require(cpu::release(memory, MemoryKind::device), CUBLAS_STATUS_INTERNAL_ERROR,
            "the pointer is not the start of a live allocation");
  }
};

constexpr CpuEngine cpu_engine;

}  // namespace

std::string prepare(const Settings& settings) {
  const SystemBlas& blas = system_blas.get_or_make([&] {
    return std::make_unique<SystemBlas>(SystemBlas::load(settings.cpu_blas, Process::current()));
  });
  blas::use_engine(cpu_engine);
  return blas.is_loaded() ? blas.description() : "the embedded GEMM";
}

}  // namespace cublas_lazy::cpu
