// wgmma reads TF32 from shared memory only if it is K-major. One operand may come from registers
// instead, and threads can fill those from any layout.
//
// A warp takes 64 bytes of lines: 16 real ones, or 8 complex ones as the real lines (re, -im) and
// (im, re) along k. Each thread has two neighbours of these 16.
#pragma once

#include "src/backends/gpu/device/common/elements.hpp"
#include "src/backends/gpu/device/ptx/wgmma.hpp"

namespace cublas_lazy::builtin {

using ptx::Tf32Fragment;

constexpr int warp_share_bytes = 64;

/// Two neighbouring floats of a box that TMA has swizzled.
DEVICE Complex<float> two_floats_in(const char* box, int row, int byte) {
  const char* place = box + (row * box_line_bytes + (byte ^ row % 8 * 16));
  return bit_cast<Complex<float>>(*reinterpret_cast<const Vector<float, 2>*>(place));
}

template <class Input>
DEVICE Complex<float> two_floats_across_k(const char* boxes, int warp, int k) {
  constexpr int box_bytes = box_line_bytes / sizeof(Input) * box_line_bytes;
  return two_floats_in(boxes + Index{warp / 2} * box_bytes, k,
                       warp % 2 * warp_share_bytes + thread_index() % 32 / 4 * 8);
}

DEVICE Tf32Fragment real_fragment(const char* boxes, int warp, int step) {
  const int k = step * 8 + thread_index() % 4;
  // Odd threads read the later k first, which avoids bank conflicts.
  const int swap = thread_index() % 2 * 4;
  const Complex<float> first = two_floats_across_k<float>(boxes, warp, k + swap);
  const Complex<float> second = two_floats_across_k<float>(boxes, warp, k + 4 - swap);
  return swap == 0 ? Tf32Fragment{{first.real, first.imaginary, second.real, second.imaginary}}
                   : Tf32Fragment{{second.real, second.imaginary, first.real, first.imaginary}};
}

template <bool is_k_major>
DEVICE Tf32Fragment complex_fragment(const char* boxes, int warp, int step, bool is_conjugated,
                                     bool other_is_conjugated) {
  const int lane = thread_index() % 32;
  const bool meets_imaginary = lane % 2 == 1;
  Tf32Fragment fragment;
#pragma unroll
  for (int i = 0; i < 4; i += 2) {
    const int k = step * 4 + i + lane % 4 / 2;
    const auto [real, stored_imaginary] = is_k_major
                                              ? two_floats_in(boxes, warp * 8 + lane / 4, k * 8)
                                              : two_floats_across_k<Complex<float>>(boxes, warp, k);
    const float imaginary =
        negated_if(is_conjugated != (meets_imaginary && !other_is_conjugated), stored_imaginary);
    fragment.at[i] = meets_imaginary ? imaginary : real;
    fragment.at[i + 1] = meets_imaginary ? negated_if(other_is_conjugated, real) : imaginary;
  }
  return fragment;
}

}  // namespace cublas_lazy::builtin
