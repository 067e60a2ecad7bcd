// One GEMM of any supported types, tile by tile: widen, multiply, scale, narrow.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <complex>
#include <cstdint>
#include <cstring>
#include <vector>

#include "src/backends/cpu/system_blas.hpp"
#include "src/blas/ops/gemm.hpp"

namespace cublas_lazy::cpu {

struct ComplexInt8 {
  int8_t real;
  int8_t imaginary;
};

/// Sums of int8 wrap as on the GPU, which only unsigned arithmetic may do in C++.
using WrappingInt = uint32_t;

template <class T>
inline constexpr bool is_complex = false;
template <class T>
inline constexpr bool is_complex<std::complex<T>> = true;

/// By memcpy, since callers may pass matrices at any alignment.
template <class Sum, class Stored>
Sum load_as(const void* matrix, int64_t index) {
  Stored value;
  std::memcpy(static_cast<void*>(&value),
              static_cast<const char*>(matrix) + index * int64_t{sizeof value}, sizeof value);
  if constexpr (std::is_same_v<Stored, __half>) {
    return __half2float(value);
  } else if constexpr (std::is_same_v<Stored, __nv_bfloat16>) {
    return __bfloat162float(value);
  } else if constexpr (std::is_same_v<Stored, ComplexInt8>) {
    return Sum(value.real, value.imaginary);
  } else {
    return static_cast<Sum>(value);  // NOLINT(bugprone-signed-char-misuse): int8 is a number here.
  }
}

template <class Stored, class Sum>
void store_as(void* matrix, int64_t index, Sum sum) {
  Stored value;
  if constexpr (std::is_same_v<Stored, __half>) {
    value = __float2half_rn(sum);
  } else if constexpr (std::is_same_v<Stored, __nv_bfloat16>) {
    value = __float2bfloat16_rn(sum);
  } else {
    value = sum;
  }
  std::memcpy(static_cast<char*>(matrix) + index * int64_t{sizeof value}, &value, sizeof value);
}

/// std::complex's own product checks for infinities, which keeps loops from being vectorised.
template <class T>
T times(T a, T b) {
  if constexpr (is_complex<T>) {
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
  } else {
    return a * b;
  }
}

/// The embedded GEMM: c += a * b for packed column-major tiles.
template <class T>
void multiply_tiles(int64_t m, int64_t n, int64_t k, const T* a, const T* b, T* __restrict c) {
  for (int64_t j = 0; j < n; ++j, b += k, c += m) {
    int64_t p = 0;
    // Four columns of a at a time, so that c is loaded and stored a quarter as often.
    for (; p + 4 <= k; p += 4) {
      const T* column = a + p * m;
      for (int64_t i = 0; i < m; ++i) {
        c[i] += (times(column[i], b[p]) + times(column[i + m], b[p + 1])) +
                (times(column[i + 2 * m], b[p + 2]) + times(column[i + 3 * m], b[p + 3]));
      }
    }
    for (; p < k; ++p) {
      for (int64_t i = 0; i < m; ++i) c[i] += times(a[i + p * m], b[p]);
    }
  }
}

template <class Input, class Output, class Sum>
class TiledGemm {
 public:
  /// Takes all its memory now, so that running out cannot leave C half written.
  TiledGemm(const blas::Gemm& problem, Sum alpha, Sum beta, const SystemBlas& blas)
      : problem_(problem),
        alpha_(alpha),
        beta_(beta),
        blas_(blas),
        uses_blas_(!std::is_integral_v<Sum> && blas.is_usable()),
        a_tile_(tile_size(problem.m, problem.k)),
        b_tile_(tile_size(problem.k, problem.n)),
        sums_(tile_size(problem.m, problem.n)) {}

  void run(const void* a, const void* b, void* c) {
    for (int64_t column = 0; column < problem_.n; column += edge) {
      for (int64_t row = 0; row < problem_.m; row += edge) {
        const Window window{row, column, std::min(edge, problem_.m - row),
                            std::min(edge, problem_.n - column)};
        sum_tile(a, b, window);
        store_tile(c, window);
      }
    }
  }

 private:
  static constexpr int64_t edge = 256;

  struct Window {
    int64_t row;
    int64_t column;
    int64_t rows;
    int64_t columns;
  };

  static size_t tile_size(int64_t rows, int64_t columns) {
    return static_cast<size_t>(std::min(rows, edge) * std::min(columns, edge));
  }

  static void pack(const blas::Operand& operand, const void* matrix, const Window& window,
                   Sum* tile) {
    const bool is_transposed = operand.operation != CUBLAS_OP_N;
    const int64_t row_step = is_transposed ? operand.leading_dimension : 1;
    const int64_t column_step = is_transposed ? 1 : operand.leading_dimension;
    for (int64_t j = 0; j < window.columns; ++j) {
      for (int64_t i = 0; i < window.rows; ++i, ++tile) {
        *tile = load_as<Sum, Input>(
            matrix, (window.row + i) * row_step + (window.column + j) * column_step);
        if constexpr (is_complex<Sum>) {
          if (operand.operation == CUBLAS_OP_C) *tile = std::conj(*tile);
        }
      }
    }
  }

  void sum_tile(const void* a, const void* b, const Window& window) {
    std::fill(sums_.begin(), sums_.end(), Sum());
    for (int64_t start = 0; start < problem_.k; start += edge) {
      const int64_t depth = std::min(edge, problem_.k - start);
      pack(problem_.a, a, {window.row, start, window.rows, depth}, a_tile_.data());
      pack(problem_.b, b, {start, window.column, depth, window.columns}, b_tile_.data());
      if (uses_blas_) {
        blas_.gemm('N', 'N', window.rows, window.columns, depth, Sum(1), a_tile_.data(),
                   window.rows, b_tile_.data(), depth, Sum(1), sums_.data(), window.rows);
      } else {
        multiply_tiles(window.rows, window.columns, depth, a_tile_.data(), b_tile_.data(),
                       sums_.data());
      }
    }
  }

  void store_tile(void* c, const Window& window) const {
    const Sum* sum = sums_.data();
    for (int64_t j = 0; j < window.columns; ++j) {
      for (int64_t i = 0; i < window.rows; ++i, ++sum) {
        const int64_t index = window.row + i + (window.column + j) * problem_.c.leading_dimension;
        // With nothing to sum alpha plays no part, and with beta 0 neither does C: even as NaN.
        Sum value = problem_.k == 0 ? Sum() : times(alpha_, *sum);
        if (beta_ != Sum()) value += times(beta_, load_as<Sum, Output>(c, index));
        store_as<Output>(c, index, value);
      }
    }
  }

  const blas::Gemm& problem_;
  Sum alpha_;
  Sum beta_;
  const SystemBlas& blas_;
  bool uses_blas_;
  std::vector<Sum> a_tile_;
  std::vector<Sum> b_tile_;
  std::vector<Sum> sums_;
};

}  // namespace cublas_lazy::cpu
