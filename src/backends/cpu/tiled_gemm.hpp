// One GEMM of any supported types, tile by tile: widen, multiply, scale, narrow.
#pragma once

#include <algorithm>
#include <vector>

#include "src/backends/cpu/elements.hpp"
#include "src/backends/cpu/system_blas.hpp"

namespace cublas_lazy::cpu {

/// The embedded GEMM: c += a * b for packed column-major tiles.
template <class T>
void multiply_tiles(Index m, Index n, Index k, const T* a, const T* b, T* __restrict c) {
  for (Index j = 0; j < n; ++j, b += k, c += m) {
    Index p = 0;
    // Four columns of a at a time, so that c is loaded and stored a quarter as often.
    for (; p + 4 <= k; p += 4) {
      const T* column = a + p * m;
      for (Index i = 0; i < m; ++i) {
        c[i] = c[i] + ((column[i] * b[p] + column[i + m] * b[p + 1]) +
                       (column[i + 2 * m] * b[p + 2] + column[i + 3 * m] * b[p + 3]));
      }
    }
    for (; p < k; ++p) {
      for (Index i = 0; i < m; ++i) c[i] = c[i] + a[i + p * m] * b[p];
    }
  }
}

template <class Input, class Output, class Sum>
class TiledGemm {
 public:
  /// Takes all its memory now, so that running out cannot leave C half written.
  TiledGemm(const Product& problem, Sum alpha, Sum beta, const SystemBlas& system)
      : problem_(problem),
        alpha_(alpha),
        beta_(beta),
        system_(system),
        uses_blas_(!std::is_integral_v<Sum> && system.is_usable()),
        a_tile_(tile_size(problem.a)),
        b_tile_(tile_size(problem.b)),
        sums_(tile_size(problem.c)) {}

  void run(Index batch) {
    const Matrix& c = problem_.c;
    for (Index column = 0; column < c.columns; column += edge) {
      for (Index row = 0; row < c.rows; row += edge) {
        const Range rows = tile_from(row, c.rows);
        const Range columns = tile_from(column, c.columns);
        const Matrix out = blas::block_of(c, rows, columns);
        if (blas::stores_nothing(out)) continue;
        sum_tile(batch, rows, columns);
        store_tile(batch, out);
      }
    }
  }

 private:
  static constexpr Index edge = 256;

  static Range tile_from(Index first, Index size) { return {first, std::min(first + edge, size)}; }

  static size_t tile_size(const Matrix& matrix) {
    return static_cast<size_t>(std::min(matrix.rows, edge) * std::min(matrix.columns, edge));
  }

  static void pack(const Matrix& block, Index batch, Sum* tile) {
    const Input* first = member_of<Input>(block, batch) + block.offset;
    for (Index j = 0; j < block.columns; ++j) {
      for (Index i = 0; i < block.rows; ++i, ++tile) {
        *tile = conjugated_if(
            block.is_conjugated,
            blas::load_as<Sum, Input>(first, i * block.row_step + j * block.column_step));
      }
    }
  }

  void sum_tile(Index batch, Range rows, Range columns) {
    const Index m = rows.end - rows.first;
    const Index n = columns.end - columns.first;
    std::fill(sums_.begin(), sums_.end(), Sum());
    for (Index start = 0; start < problem_.a.columns; start += edge) {
      const Range along = tile_from(start, problem_.a.columns);
      const Index k = along.end - start;
      pack(blas::block_of(problem_.a, rows, along), batch, a_tile_.data());
      pack(blas::block_of(problem_.b, along, columns), batch, b_tile_.data());
      if (uses_blas_) {
        const Sum one = from_real<Sum>(1);
        system_.gemm('N', 'N', m, n, k, one, a_tile_.data(), m, b_tile_.data(), k, one,
                     sums_.data(), m);
      } else {
        multiply_tiles(m, n, k, a_tile_.data(), b_tile_.data(), sums_.data());
      }
    }
  }

  void store_tile(Index batch, const Matrix& out) const {
    const Elements<Sum, Output> c(out, batch);
    for_each_stored(out, [&](Index row, Index column) {
      // With nothing to sum alpha plays no part, and with beta 0 neither does C: even as NaN.
      Sum value{};
      if (problem_.a.columns > 0)
        value = alpha_ * sums_[static_cast<size_t>(row + column * out.rows)];
      c.set(row, column, equals(beta_, 0) ? value : value + beta_ * c(row, column));
    });
  }

  const Product& problem_;
  Sum alpha_;
  Sum beta_;
  const SystemBlas& system_;
  bool uses_blas_;
  std::vector<Sum> a_tile_;
  std::vector<Sum> b_tile_;
  std::vector<Sum> sums_;
};

}  // namespace cublas_lazy::cpu
