// How the tensor cores of Volta and of Turing multiply a square of C, one step along k at a time.
#pragma once

#include "src/backends/gpu/device/common/elements.hpp"
#include "src/backends/gpu/device/ptx/mma.hpp"

namespace cublas_lazy::builtin {

/// Four pairs of quads each take a quarter of the square, as two by two products of 8 by 8.
template <class Config>
struct VoltaMma {
  static constexpr int side = 32;
  static constexpr int step_depth = 8;
  static constexpr int sums = 32;

  /// So that the 8 lanes that read together have no bank conflict.
  DEVICE static constexpr int padding_of(bool is_k_major) { return is_k_major ? 16 : 32; }

  /// K-major, a load has both halves of the step for one product's line. Otherwise it has 4 lines
  /// of both products for one k.
  struct Fragment {
    RawChunk loads[2];
  };

  template <bool is_a, int pitch>
  DEVICE static Fragment read(const char* slice, int first_line, int k) {
    Fragment fragment;
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      const int at = is_k_major<is_a>
                         ? (first_line + line_of<is_a>(i, lane() / 16, lane() % 4)) * pitch + k * 2
                         : (k + i * 4 + lane() % 4) * pitch +
                               (first_line + line_of<is_a>(0, lane() / 16, 0)) * 2;
      fragment.loads[i] = load_vector<RawChunk>(slice + at);
    }
    return fragment;
  }

  DEVICE static void multiply(float* c, const Fragment& a, const Fragment& b) {
#pragma unroll
    for (Index i = 0; i < 8; ++i) {
      ptx::mma_m8n8k4_f16<is_k_major<true>, is_k_major<false>>(
          c + i % 4 * 8, registers_of<true>(a, i % 2, i / 4),
          registers_of<false>(b, i / 2 % 2, i / 4));
    }
  }

  DEVICE static int row_of(int sum) {
    return line_of<true>(sum / 8 % 2, lane() / 16, lane() % 2 + (sum & 2));
  }
  DEVICE static int column_of(int sum) {
    return line_of<false>(sum / 16, sum / 4 % 2, (lane() & 2) + sum % 2);
  }

 private:
  template <bool is_a>
  static constexpr bool is_k_major = is_a ? Config::a_is_k_major : Config::b_is_k_major;

  DEVICE static int lane() { return thread_index() % 32; }

  /// Where a line of this pair's first or second product lies in the square. A quad holds 4 of
  /// them.
  template <bool is_a>
  DEVICE static int line_of(int product, int quad, int in_quad) {
    const int pair = is_a ? lane() / 4 % 2 : lane() / 8 % 2;
    return in_quad + (is_k_major<is_a> ? product * 16 + quad * 8 + pair * 4
                                       : quad * 16 + pair * 8 + product * 4);
  }

  template <bool is_a>
  DEVICE static const unsigned* registers_of(const Fragment& fragment, Index product, Index half) {
    return is_k_major<is_a> ? &fragment.loads[product].at[2 * half]
                            : &fragment.loads[half].at[2 * product];
  }
};

template <class Config>
struct TuringMma {
  static constexpr int size = sizeof(typename Config::Input);
  static constexpr int side = 16;
  static constexpr int step_depth = 32 / size;
  static constexpr int sums = 8;

  DEVICE static constexpr int padding_of(bool /*is_k_major*/) { return 16; }

  /// Both halves of the lines for the first half of the step, and then for the second.
  struct Fragment {
    unsigned at[4];
  };

  template <bool is_a, int pitch>
  DEVICE static Fragment read(const char* slice, int first_line, int first_k) {
    constexpr bool is_k_major = is_a ? Config::a_is_k_major : Config::b_is_k_major;
    const int lane = thread_index() % 32;
    const int line = first_line + lane / 8 % 2 * 8;
    const int k = first_k + lane / 16 * step_depth / 2;
    const int at =
        is_k_major ? (line + lane % 8) * pitch + k * size : (k + lane % 8) * pitch + line * size;
    Fragment fragment;
    ptx::ldmatrix_x4<!is_k_major>(fragment.at, ptx::shared_address(slice) + at);
    return fragment;
  }

  template <class Sum>
  DEVICE static void multiply(Sum* c, const Fragment& a, const Fragment& b) {
#pragma unroll
    for (Index i = 0; i < 4; ++i) {
      if constexpr (size == 2) {
        ptx::mma_m16n8k8_f16(c + i % 2 * 4, &a.at[i / 2 * 2], b.at[i]);
      } else {
        ptx::mma_m8n8k16_s8(c + i % 2 * 4, a.at[i / 2 * 2], b.at[i]);
        ptx::mma_m8n8k16_s8(c + i % 2 * 4 + 2, a.at[i / 2 * 2 + 1], b.at[i]);
      }
    }
  }

  DEVICE static int row_of(int sum) { return thread_index() % 32 / 4 + sum / 2 % 2 * 8; }
  DEVICE static int column_of(int sum) { return thread_index() % 4 * 2 + sum % 2 + sum / 4 * 8; }
};

}  // namespace cublas_lazy::builtin
