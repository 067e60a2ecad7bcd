// The vector routines. Their Ex forms check the types, and then come here.
#pragma once

#include <cstdint>

#include "src/blas/api/call.hpp"

namespace cublas_lazy::blas::level_1 {

/// Where a reduction puts its result.
struct ResultPointer {
  template <class Value>
  ResultPointer(Value* result)
      : address(result),
        type(known_type(type_of<Value>)),
        has_wide_index(std::is_same_v<Value, int64_t>) {}
  ResultPointer(void* result, Type its_type) : address(result), type(its_type) {}

  void* address;
  Type type;
  bool has_wide_index = false;
};

void axpy(const Call& call, Index n, ScalarPointer alpha, const void* x, Index incx, void* y,
          Index incy);
void scal(const Call& call, Index n, ScalarPointer alpha, void* x, Index incx);
void copy(const Call& call, Index n, const void* x, Index incx, void* y, Index incy);
void swap(const Call& call, Index n, void* x, Index incx, void* y, Index incy);
void rot(const Call& call, Index n, void* x, Index incx, void* y, Index incy, ScalarPointer cosine,
         ScalarPointer sine);
void rotm(const Call& call, Index n, void* x, Index incx, void* y, Index incy,
          const void* parameters);
void rotg(const Call& call, void* a, void* b, void* cosine, void* sine);
void rotmg(const Call& call, void* d1, void* d2, void* x1, const void* y1, void* parameters);

void dot_product(const Call& call, bool conjugates, Index n, const void* x, Index incx,
                 const void* y, Index incy, ResultPointer result);
void measure(const Call& call, Reduction::Kind kind, Index n, const void* x, Index incx,
             ResultPointer result);

}  // namespace cublas_lazy::blas::level_1
