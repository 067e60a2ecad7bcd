#include "src/blas/api/level_1.hpp"

#include "src/blas/api/api.hpp"
#include "src/blas/api/entry_points.hpp"
#include "src/blas/ops/backend.hpp"
#include "src/blas/ops/formulas.hpp"

namespace cublas_lazy::blas {
namespace level_1 {
namespace {

VectorMap map_of(const Call& call, VectorMap::Kind kind, Index n, const void* x, Index incx,
                 const void* y, Index incy) {
  if (writes_x(kind)) check_output_stride(incx, n);
  check_output_stride(incy, n);
  return {kind, vector_of(call.type, x, n, incx), vector_of(call.type, y, n, incy)};
}

void submit(const Call& call, const VectorMap& problem) {
  check_operand("x", problem.x);
  check_operand("y", problem.y);
  backend().map(problem, call.queue);
}

void submit(const Call& call, const Reduction& problem) {
  require_blas_output(problem.result);
  check_operand("x", problem.x);
  check_operand("y", problem.y);
  if (call.has_device_scalars) {
    const Type aligned_as = problem.has_wide_index ? Type::f64 : problem.result_type;
    check_operand("the result", vector_of(aligned_as, problem.result, 1, 1));
  }
  backend().reduce(problem, !call.has_device_scalars, call.queue);
}

void submit(const Call& call, const RotationSetup& problem, size_t operand_count) {
  for (size_t index = 0; index < operand_count; ++index)
    require(problem.operands[index] != nullptr, CUBLAS_STATUS_INVALID_VALUE, "a scalar is null");
  if (call.has_device_scalars) return backend().make_rotation(problem, call.queue);
  make_rotation_on_host(problem);
}

template <bool conjugates>
void dot(const Call& call, Index n, const void* x, Index incx, const void* y, Index incy,
         ResultPointer result) {
  dot_product(call, conjugates, n, x, incx, y, incy, result);
}

template <Reduction::Kind kind>
void reduce(const Call& call, Index n, const void* x, Index incx, ResultPointer result) {
  measure(call, kind, n, x, incx, result);
}

/// It takes b by value, and leaves it alone.
void legacy_complex_rotg(const Call& call, void* a, const void* b, void* cosine, void* sine) {
  rotg(call, a, const_cast<void*>(b), cosine, sine);
}

}  // namespace

void axpy(const Call& call, Index n, ScalarPointer alpha, const void* x, Index incx, void* y,
          Index incy) {
  if (n <= 0) return;
  const Scalar factor = call.scalar(alpha);
  if (is_known_to_be(factor, 0)) return;
  VectorMap problem = map_of(call, VectorMap::add, n, x, incx, y, incy);
  problem.scalars[0] = factor;
  submit(call, problem);
}

void scal(const Call& call, Index n, ScalarPointer alpha, void* x, Index incx) {
  if (n <= 0 || incx <= 0) return;
  VectorMap problem = map_of(call, VectorMap::scale, n, x, incx, x, incx);
  problem.scalars[0] = call.scalar(alpha);
  submit(call, problem);
}

void copy(const Call& call, Index n, const void* x, Index incx, void* y, Index incy) {
  // Every write would then be the same one.
  if (incx == 0 && incy == 0) n = std::min<Index>(n, 1);
  if (n > 0) submit(call, map_of(call, VectorMap::copy, n, x, incx, y, incy));
}

void swap(const Call& call, Index n, void* x, Index incx, void* y, Index incy) {
  if (n > 0) submit(call, map_of(call, VectorMap::swap, n, x, incx, y, incy));
}

void rot(const Call& call, Index n, void* x, Index incx, void* y, Index incy, ScalarPointer cosine,
         ScalarPointer sine) {
  if (n <= 0) return;
  VectorMap problem = map_of(call, VectorMap::rotate, n, x, incx, y, incy);
  problem.scalars[0] = call.scalar(cosine);
  problem.scalars[1] = call.scalar(sine);
  submit(call, problem);
}

void rotm(const Call& call, Index n, void* x, Index incx, void* y, Index incy,
          const void* parameters) {
  if (n <= 0) return;
  VectorMap problem = map_of(call, VectorMap::rotate_modified, n, x, incx, y, incy);
  const auto* next = static_cast<const char*>(parameters);
  for (Scalar& scalar : problem.scalars) {
    scalar = call.scalar({next, call.type});
    next += size_of(call.type);
  }
  if (!is_known_to_be(problem.scalars[0], -2)) submit(call, problem);
}

void rotg(const Call& call, void* a, void* b, void* cosine, void* sine) {
  const auto kind = is_complex(call.type) ? RotationSetup::complex : RotationSetup::real;
  submit(call, {kind, real_type_of(call.type), {a, b, cosine, sine}}, 4);
}

void rotmg(const Call& call, void* d1, void* d2, void* x1, const void* y1, void* parameters) {
  submit(call,
         {RotationSetup::modified, call.type, {d1, d2, x1, const_cast<void*>(y1), parameters}}, 5);
}

void dot_product(const Call& call, bool conjugates, Index n, const void* x, Index incx,
                 const void* y, Index incy, ResultPointer result) {
  n = std::max<Index>(n, 0);
  submit(call, {Reduction::dot, conjugated_if(conjugates, vector_of(call.type, x, n, incx)),
                vector_of(call.type, y, n, incy), result.address, result.type, false});
}

void measure(const Call& call, Reduction::Kind kind, Index n, const void* x, Index incx,
             ResultPointer result) {
  const Matrix vector = vector_of(call.type, x, incx > 0 ? std::max<Index>(n, 0) : 0, incx);
  submit(call, {kind, vector, {}, result.address, result.type, result.has_wide_index});
}

}  // namespace level_1

void add_level_1(FunctionTable& table) {
  using namespace level_1;
  CUBLAS_LAZY_ALL_TYPES(V2_AND_LEGACY, axpy, axpy);
  CUBLAS_LAZY_ALL_TYPES(V2_AND_LEGACY, scal, scal);
  CUBLAS_LAZY_V2_AND_LEGACY(C, Csscal, scal);
  CUBLAS_LAZY_V2_AND_LEGACY(Z, Zdscal, scal);
  CUBLAS_LAZY_ALL_TYPES(V2_AND_LEGACY, copy, level_1::copy);
  CUBLAS_LAZY_ALL_TYPES(V2_AND_LEGACY, swap, level_1::swap);

  CUBLAS_LAZY_ALL_TYPES(V2_AND_LEGACY, rot, rot);
  CUBLAS_LAZY_V2_AND_LEGACY(C, Csrot, rot);
  CUBLAS_LAZY_V2_AND_LEGACY(Z, Zdrot, rot);
  CUBLAS_LAZY_REAL(V2_AND_LEGACY, rotm, rotm);
  CUBLAS_LAZY_ALL_TYPES(32_BIT, rotg_v2, rotg);
  CUBLAS_LAZY_REAL(LEGACY, rotg, rotg);
  CUBLAS_LAZY_COMPLEX(LEGACY, rotg, legacy_complex_rotg);
  CUBLAS_LAZY_REAL(32_BIT, rotmg_v2, rotmg);
  CUBLAS_LAZY_REAL(LEGACY, rotmg, rotmg);

  CUBLAS_LAZY_REAL(V2_AND_LEGACY, dot, dot<false>);
  CUBLAS_LAZY_COMPLEX(V2_AND_LEGACY, dotu, dot<false>);
  CUBLAS_LAZY_COMPLEX(V2_AND_LEGACY, dotc, dot<true>);
  // The letters of a type: alone, after that of its real part, and in lower case.
#define CUBLAS_LAZY_MEASURES(T, RealT, t)                                          \
  CUBLAS_LAZY_V2_AND_LEGACY(T, RealT##nrm2, reduce<Reduction::norm>);              \
  CUBLAS_LAZY_V2_AND_LEGACY(T, RealT##asum, reduce<Reduction::sum_of_magnitudes>); \
  CUBLAS_LAZY_V2_AND_LEGACY(T, I##t##amax, reduce<Reduction::greatest>);           \
  CUBLAS_LAZY_V2_AND_LEGACY(T, I##t##amin, reduce<Reduction::least>)
  CUBLAS_LAZY_MEASURES(S, S, s);
  CUBLAS_LAZY_MEASURES(D, D, d);
  CUBLAS_LAZY_MEASURES(C, Sc, c);
  CUBLAS_LAZY_MEASURES(Z, Dz, z);
}

}  // namespace cublas_lazy::blas
