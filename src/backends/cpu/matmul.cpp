// GEMM: by the system's BLAS where that can take the operands as they are, else tile by tile.
#include <climits>

#include "src/backends/cpu/bounds.hpp"
#include "src/backends/cpu/loops.hpp"
#include "src/backends/cpu/tiled_gemm.hpp"

namespace cublas_lazy::cpu {
namespace {

/// A matrix as Fortran takes it.
struct FortranMatrix {
  explicit FortranMatrix(const Matrix& matrix) {
    const bool is_conjugated = matrix.is_conjugated && is_complex(matrix.type);
    const bool is_plain = matrix.row_step == 1 && !is_conjugated;
    const Matrix stored = is_plain ? matrix : blas::transposed(matrix);
    operation = is_plain ? 'N' : is_conjugated ? 'C' : 'T';
    leading_dimension = stored.columns > 1 ? stored.column_step : stored.rows;
    // Some builds index with 32-bit products, so whole matrices must be that small.
    is_usable = stored.row_step == 1 && leading_dimension >= stored.rows &&
                leading_dimension <= INT_MAX / stored.columns;
  }

  char operation;
  Index leading_dimension;
  bool is_usable;
};

template <class Number>
bool try_system_blas(const Product& problem, Number alpha, Number beta, const SystemBlas& system) {
  if (!system.is_usable() || problem.a.columns == 0 || !blas::is_general(problem.c)) return false;
  const FortranMatrix a(problem.a);
  const FortranMatrix b(problem.b);
  const FortranMatrix c(problem.c);
  if (!a.is_usable || !b.is_usable || !c.is_usable) return false;
  for (Index batch = 0; batch < problem.batch_count; ++batch) {
    const auto first = [batch](const Matrix& matrix) {
      return member_of<Number>(matrix, batch) + matrix.offset;
    };
    system.gemm(a.operation, b.operation, problem.c.rows, problem.c.columns, problem.a.columns,
                alpha, first(problem.a), a.leading_dimension, first(problem.b), b.leading_dimension,
                beta, first(problem.c), c.leading_dimension);
  }
  return true;
}

template <class Input, class Output, class Sum>
void multiply(const Product& problem, const SystemBlas& system) {
  using Factor = std::conditional_t<std::is_integral_v<Sum>, int32_t, Sum>;
  const auto alpha = static_cast<Sum>(blas::value_of<Factor>(problem.alpha));
  const auto beta = static_cast<Sum>(blas::value_of<Factor>(problem.beta));
  if constexpr (std::is_same_v<Input, Sum>) {
    if (try_system_blas(problem, alpha, beta, system)) return;
  }
  TiledGemm<Input, Output, Sum> tiled(problem, alpha, beta, system);
  for (Index batch = 0; batch < problem.batch_count; ++batch) tiled.run(batch);
}

using Multiplier = void(const Product&, const SystemBlas&);

/// The front end has let only supported combinations through.
Multiplier* multiplier_for(Type input, Type output) {
  const bool gives_f32 = output == Type::f32;
  switch (input) {
    case Type::f16:
      return gives_f32 ? multiply<__half, float, float> : multiply<__half, __half, float>;
    case Type::bf16:
      return gives_f32 ? multiply<__nv_bfloat16, float, float>
                       : multiply<__nv_bfloat16, __nv_bfloat16, float>;
    case Type::i8:
      return gives_f32 ? multiply<int8_t, float, float>
                       : multiply<int8_t, WrappingInt, WrappingInt>;
    case Type::ci8: return multiply<Complex<signed char>, Complex<float>, Complex<float>>;
    case Type::f64: return multiply<double, double, double>;
    case Type::c32: return multiply<Complex<float>, Complex<float>, Complex<float>>;
    case Type::c64: return multiply<Complex<double>, Complex<double>, Complex<double>>;
    default: return multiply<float, float, float>;
  }
}

}  // namespace

void matmul(const Product& given, const SystemBlas& system) {
  Product problem = given;
  // Here even the scalars "on the device" can be read.
  if (equals(blas::value_of<Complex<double>>(problem.alpha), 0))
    problem.a.columns = problem.b.rows = 0;
  if (problem.a.columns == 0 && equals(blas::value_of<Complex<double>>(problem.beta), 1) &&
      problem.c.diagonal == Diagonal::stored)
    return;
  check_bounds("A", problem.a, problem.batch_count);
  check_bounds("B", problem.b, problem.batch_count);
  check_bounds("C", problem.c, problem.batch_count);
  multiplier_for(problem.a.type, problem.c.type)(problem, system);
}

}  // namespace cublas_lazy::cpu
