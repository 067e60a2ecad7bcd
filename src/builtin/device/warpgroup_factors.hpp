// wgmma reads numbers of 4 bytes from shared memory only if they lie along k. One operand may come
// from registers instead, which threads fill from any layout.
//
// A warp takes 64 bytes of lines: 16 real ones, or 8 complex ones as the real lines (re, -im) and
// (im, re) along k. Each thread has two neighbours of these 16.
#pragma once

#include "src/builtin/device/warpgroup_product.hpp"

namespace cublas_lazy::builtin {

constexpr int warp_share_bytes = 64;

/// Where two floats lie among boxes that the copy engine has shuffled.
DEVICE Pair<float> pair_in(const char* box, int row, int byte) {
  const char* place = box + (row * box_line_bytes + (byte ^ row % 8 * 16));
  return same_bits<Pair<float>>(*reinterpret_cast<const Pack<float, 2>*>(place));
}

template <class Input>
DEVICE Pair<float> pair_across_k(const char* boxes, int warp, int k) {
  constexpr int box_bytes = box_line_bytes / sizeof(Input) * box_line_bytes;
  return pair_in(boxes + Index{warp / 2} * box_bytes, k,
                 warp % 2 * warp_share_bytes + thread_index() % 32 / 4 * 8);
}

DEVICE Factors real_factors(const char* boxes, int warp, int step) {
  const int k = step * 8 + thread_index() % 4;
  // Odd threads start with the later place, so that no two reads meet in a bank.
  const int swap = thread_index() % 2 * 4;
  const Pair<float> first = pair_across_k<float>(boxes, warp, k + swap);
  const Pair<float> second = pair_across_k<float>(boxes, warp, k + 4 - swap);
  return swap == 0 ? Factors{{first.real, first.imaginary, second.real, second.imaginary}}
                   : Factors{{second.real, second.imaginary, first.real, first.imaginary}};
}

template <bool runs_along_k>
DEVICE Factors complex_factors(const char* boxes, int warp, int step, bool is_conjugated,
                               bool other_is_conjugated) {
  const int lane = thread_index() % 32;
  const bool meets_imaginary = lane % 2 == 1;
  Factors factors;
#pragma unroll
  for (int i = 0; i < 4; i += 2) {
    const int k = step * 4 + i + lane % 4 / 2;
    const auto [real, stored_imaginary] = runs_along_k ? pair_in(boxes, warp * 8 + lane / 4, k * 8)
                                                       : pair_across_k<Pair<float>>(boxes, warp, k);
    const float imaginary =
        negated_if(is_conjugated != (meets_imaginary && !other_is_conjugated), stored_imaginary);
    factors.at[i] = meets_imaginary ? imaginary : real;
    factors.at[i + 1] = meets_imaginary ? negated_if(other_is_conjugated, real) : imaginary;
  }
  return factors;
}

}  // namespace cublas_lazy::builtin
