// The vector routines that take their types as arguments.
#include <initializer_list>

#include "loader/base/text.hpp"
#include "src/blas/api/api.hpp"
#include "src/blas/api/entry_points.hpp"
#include "src/blas/api/level_1.hpp"

namespace cublas_lazy::blas {
namespace level_1_ex {
namespace {

using DataType = cudaDataType;

/// The types that go with vectors of one type.
struct Types {
  DataType vectors;
  DataType real;  ///< Of the vectors' parts.
  DataType execution;
  DataType real_execution;
};

constexpr Types all_types[] = {{CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
                               {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F},
                               {CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, CUDA_R_32F},
                               {CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F},
                               {CUDA_C_32F, CUDA_R_32F, CUDA_C_32F, CUDA_R_32F},
                               {CUDA_C_64F, CUDA_R_64F, CUDA_C_64F, CUDA_R_64F}};

[[noreturn]] void refuse(DataType vectors, std::string_view details) {
  reject(CUBLAS_STATUS_NOT_SUPPORTED, "this combination of types is not supported",
         concat("cudaDataType of x ", static_cast<int>(vectors), details));
}

/// Takes the type of x, and checks the others against it.
class TypeCheck : public Types {
 public:
  explicit TypeCheck(DataType of_x) : Types(find(of_x)) {}

  void expect(const char* name, DataType given, DataType wanted) const {
    if (given == wanted) return;
    refuse(vectors, concat(", ", name, " ", static_cast<int>(given), " where it must be ",
                           static_cast<int>(wanted)));
  }

  void expect_real() const { expect("x", vectors, real); }

  Call operator()(const Call& call) const { return call.with_type(known_type(vectors)); }

 private:
  static Types find(DataType of_x) {
    for (const Types& types : all_types) {
      if (types.vectors == of_x) return types;
    }
    refuse(of_x, "");
  }
};

void axpy(const Call& call, Index n, const void* alpha, DataType alpha_type, const void* x,
          DataType x_type, Index incx, void* y, DataType y_type, Index incy, DataType execution) {
  const TypeCheck types(x_type);
  types.expect("y", y_type, x_type);
  types.expect("alpha", alpha_type, types.execution);
  types.expect("execution", execution, types.execution);
  level_1::axpy(types(call), n, {alpha, known_type(alpha_type)}, x, incx, y, incy);
}

void scal(const Call& call, Index n, const void* alpha, DataType alpha_type, void* x,
          DataType x_type, Index incx, DataType execution) {
  const TypeCheck types(x_type);
  types.expect("alpha", alpha_type, types.execution);
  types.expect("execution", execution, types.execution);
  level_1::scal(types(call), n, {alpha, known_type(alpha_type)}, x, incx);
}

void copy(const Call& call, Index n, const void* x, DataType x_type, Index incx, void* y,
          DataType y_type, Index incy) {
  const TypeCheck types(x_type);
  types.expect("y", y_type, x_type);
  level_1::copy(types(call), n, x, incx, y, incy);
}

void swap(const Call& call, Index n, void* x, DataType x_type, Index incx, void* y, DataType y_type,
          Index incy) {
  const TypeCheck types(x_type);
  types.expect("y", y_type, x_type);
  level_1::swap(types(call), n, x, incx, y, incy);
}

void rot(const Call& call, Index n, void* x, DataType x_type, Index incx, void* y, DataType y_type,
         Index incy, const void* cosine, const void* sine, DataType scalar_type,
         DataType execution) {
  const TypeCheck types(x_type);
  types.expect("y", y_type, x_type);
  if (scalar_type != types.real) types.expect("c and s", scalar_type, x_type);
  types.expect("execution", execution, types.execution);
  level_1::rot(types(call), n, x, incx, y, incy, {cosine, known_type(types.real)},
               {sine, known_type(scalar_type)});
}

void rotm(const Call& call, Index n, void* x, DataType x_type, Index incx, void* y, DataType y_type,
          Index incy, const void* parameters, DataType parameter_type, DataType execution) {
  const TypeCheck types(x_type);
  types.expect_real();
  types.expect("y", y_type, x_type);
  types.expect("param", parameter_type, x_type);
  types.expect("execution", execution, types.execution);
  level_1::rotm(types(call), n, x, incx, y, incy, parameters);
}

void rotg(const Call& call, void* a, void* b, DataType type, void* cosine, void* sine,
          DataType result_type, DataType execution) {
  const TypeCheck types(type);
  types.expect_real();
  types.expect("c and s", result_type, type);
  types.expect("execution", execution, types.execution);
  level_1::rotg(types(call), a, b, cosine, sine);
}

void rotmg(const Call& call, void* d1, DataType d1_type, void* d2, DataType d2_type, void* x1,
           DataType x1_type, const void* y1, DataType y1_type, void* parameters,
           DataType parameter_type, DataType execution) {
  const TypeCheck types(x1_type);
  types.expect_real();
  for (const DataType other : {d1_type, d2_type, y1_type, parameter_type})
    types.expect("another operand", other, x1_type);
  types.expect("execution", execution, types.execution);
  level_1::rotmg(types(call), d1, d2, x1, y1, parameters);
}

template <bool conjugates>
void dot(const Call& call, Index n, const void* x, DataType x_type, Index incx, const void* y,
         DataType y_type, Index incy, void* result, DataType result_type, DataType execution) {
  const TypeCheck types(x_type);
  types.expect("y", y_type, x_type);
  types.expect("result", result_type, x_type);
  types.expect("execution", execution, types.execution);
  level_1::dot_product(types(call), conjugates, n, x, incx, y, incy,
                       {result, known_type(result_type)});
}

void nrm2(const Call& call, Index n, const void* x, DataType x_type, Index incx, void* result,
          DataType result_type, DataType execution) {
  const TypeCheck types(x_type);
  types.expect("result", result_type, types.real);
  types.expect("execution", execution, types.real_execution);
  level_1::measure(types(call), Reduction::norm, n, x, incx, {result, known_type(result_type)});
}

void asum(const Call& call, Index n, const void* x, DataType x_type, Index incx, void* result,
          DataType result_type, DataType execution) {
  const TypeCheck types(x_type);
  types.expect("result", result_type, types.real_execution);
  types.expect("execution", execution, types.execution);
  level_1::measure(types(call), Reduction::sum_of_magnitudes, n, x, incx,
                   {result, known_type(result_type)});
}

template <Reduction::Kind kind>
void extreme(const Call& call, Index n, const void* x, DataType x_type, Index incx,
             level_1::ResultPointer result) {
  level_1::measure(TypeCheck(x_type)(call), kind, n, x, incx, result);
}

}  // namespace
}  // namespace level_1_ex

void add_level_1_ex(FunctionTable& table) {
  CUBLAS_LAZY_PLAIN(S, AxpyEx, level_1_ex::axpy);
  CUBLAS_LAZY_PLAIN(S, ScalEx, level_1_ex::scal);
  CUBLAS_LAZY_PLAIN(S, CopyEx, level_1_ex::copy);
  CUBLAS_LAZY_PLAIN(S, SwapEx, level_1_ex::swap);
  CUBLAS_LAZY_PLAIN(S, RotEx, level_1_ex::rot);
  CUBLAS_LAZY_PLAIN(S, RotmEx, level_1_ex::rotm);
  CUBLAS_LAZY_32_BIT(S, RotgEx, level_1_ex::rotg);
  CUBLAS_LAZY_32_BIT(S, RotmgEx, level_1_ex::rotmg);
  CUBLAS_LAZY_PLAIN(S, DotEx, level_1_ex::dot<false>);
  CUBLAS_LAZY_PLAIN(S, DotcEx, level_1_ex::dot<true>);
  CUBLAS_LAZY_PLAIN(S, Nrm2Ex, level_1_ex::nrm2);
  CUBLAS_LAZY_PLAIN(S, AsumEx, level_1_ex::asum);
  CUBLAS_LAZY_PLAIN(S, IamaxEx, level_1_ex::extreme<Reduction::greatest>);
  CUBLAS_LAZY_PLAIN(S, IaminEx, level_1_ex::extreme<Reduction::least>);
}

}  // namespace cublas_lazy::blas
