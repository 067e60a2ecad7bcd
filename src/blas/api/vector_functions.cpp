// The vector routines' signatures. `Int` is int, or int64_t for the _64 forms.
#include "src/blas/api/api.hpp"
#include "src/blas/api/arguments.hpp"
#include "src/blas/ops/engine.hpp"

namespace cublas_lazy::blas {
namespace {

template <class T>
cublasStatus_t submit(const HandleState& state, Combination::Kind kind, Index count,
                      const Scalar& alpha, const View& from, const View& to) {
  check_output_stride(to.row_step, count);
  engine().combine({kind, count, 1, alpha, from, {}, {}, to}, type_of<T>, state.stream);
  return CUBLAS_STATUS_SUCCESS;
}

template <class T, class Int>
cublasStatus_t axpy(cublasHandle_t handle, Int n, const T* alpha, const T* x, Int incx, T* y,
                    Int incy) {
  const HandleState state = state_of(handle);
  if (n <= 0) return CUBLAS_STATUS_SUCCESS;
  const Scalar factor = scalar_of(state, alpha);
  if (is_known_zero(factor, type_of<T>)) return CUBLAS_STATUS_SUCCESS;
  return submit<T>(state, Combination::add_to, n, factor, vector_of(x, n, incx),
                   vector_of(y, n, incy));
}

template <class Factor, class T, class Int>
cublasStatus_t scal(cublasHandle_t handle, Int n, const Factor* alpha, T* x, Int incx) {
  const HandleState state = state_of(handle);
  if (n <= 0 || incx <= 0) return CUBLAS_STATUS_SUCCESS;
  const auto kind = std::is_same_v<Factor, T> ? Combination::scale : Combination::scale_real;
  return submit<T>(state, kind, n, scalar_of(state, alpha), {}, vector_of(x, n, incx));
}

template <class T, class Int>
cublasStatus_t copy(cublasHandle_t handle, Int n, const T* x, Int incx, T* y, Int incy) {
  const HandleState state = state_of(handle);
  if (n <= 0) return CUBLAS_STATUS_SUCCESS;
  return submit<T>(state, Combination::copy, n, {}, vector_of(x, n, incx), vector_of(y, n, incy));
}

cublasStatus_t submit(const HandleState& state, const Reduction& problem, cudaDataType type) {
  require(problem.result != nullptr, CUBLAS_STATUS_INVALID_VALUE, "the output pointer is null");
  engine().reduce(problem, type, state);
  return CUBLAS_STATUS_SUCCESS;
}

template <bool conjugates, class T, class Int>
cublasStatus_t dot(cublasHandle_t handle, Int n, const T* x, Int incx, const T* y, Int incy,
                   T* result) {
  const HandleState state = state_of(handle);
  Reduction problem{Reduction::dot, 0, {}, {}, result, false};
  if (n > 0)
    problem = {Reduction::dot, n, vector_of(x, n, incx), vector_of(y, n, incy), result, false};
  problem.x.is_conjugated = conjugates;
  return submit(state, problem, type_of<T>);
}

template <Reduction::Kind kind, class T, class Int, class Result>
cublasStatus_t measure(cublasHandle_t handle, Int n, const T* x, Int incx, Result* result) {
  const HandleState state = state_of(handle);
  const bool is_empty = n <= 0 || incx <= 0;
  return submit(state,
                {kind,
                 is_empty ? 0 : n,
                 is_empty ? View{} : vector_of(x, n, incx),
                 {},
                 result,
                 std::is_same_v<Result, int64_t>},
                type_of<T>);
}

}  // namespace

void add_vector_functions(FunctionTable& table) {
  // The letters of a type: alone, after that of its real part, and in lower case.
#define CUBLAS_LAZY_ADD_TYPE(T, RealT, t)                                                        \
  CUBLAS_LAZY_ADD_WITH_64(table, cublas##T##axpy_v2, axpy);                                      \
  CUBLAS_LAZY_ADD_WITH_64(table, cublas##T##scal_v2, scal);                                      \
  CUBLAS_LAZY_ADD_WITH_64(table, cublas##T##copy_v2, copy);                                      \
  CUBLAS_LAZY_ADD_WITH_64(table, cublas##RealT##nrm2_v2, measure<Reduction::norm>);              \
  CUBLAS_LAZY_ADD_WITH_64(table, cublas##RealT##asum_v2, measure<Reduction::sum_of_magnitudes>); \
  CUBLAS_LAZY_ADD_WITH_64(table, cublasI##t##amax_v2, measure<Reduction::greatest>);             \
  CUBLAS_LAZY_ADD_WITH_64(table, cublasI##t##amin_v2, measure<Reduction::least>)
  CUBLAS_LAZY_ADD_TYPE(S, S, s);
  CUBLAS_LAZY_ADD_TYPE(D, D, d);
  CUBLAS_LAZY_ADD_TYPE(C, Sc, c);
  CUBLAS_LAZY_ADD_TYPE(Z, Dz, z);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasCsscal_v2, scal);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasZdscal_v2, scal);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasSdot_v2, dot<false>);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasDdot_v2, dot<false>);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasCdotu_v2, dot<false>);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasZdotu_v2, dot<false>);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasCdotc_v2, dot<true>);
  CUBLAS_LAZY_ADD_WITH_64(table, cublasZdotc_v2, dot<true>);
}

}  // namespace cublas_lazy::blas
