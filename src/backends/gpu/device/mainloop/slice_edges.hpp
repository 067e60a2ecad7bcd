// Where a slice reaches past its matrix. A run is what the slice has of one stored column.
#pragma once

#include "src/backends/gpu/device/common/vector.hpp"

namespace cublas_lazy::builtin {

/// In how many runs, from `run` on, the matrix has something at `place`. An element takes
/// `places_in_element` of those. It can be negative, and can reach past the slice.
template <int places_in_element>
DEVICE int runs_inside(bool is_k_major, int lines, int k_left, int run, int place) {
  const bool is_in_run = place < (is_k_major ? k_left : lines) * places_in_element;
  return is_in_run ? (is_k_major ? lines : k_left) - run : 0;
}

}  // namespace cublas_lazy::builtin
