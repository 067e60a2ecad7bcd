// Names and launches the kernels beside GEMM, which are all of the portable tier.
#pragma once

#include "loader/base/text.hpp"
#include "src/backends/gpu/launch/launcher.hpp"
#include "src/blas/ops/views.hpp"

namespace cublas_lazy::builtin {

inline Kernel kernel_for(const Launcher& launcher, std::string_view job, Type type,
                         bool uses_dynamic_shared_memory = false) {
  return launcher.load(concat("portable_", job, "_", name_of(type)), uses_dynamic_shared_memory);
}

template <class Arguments>
void launch_blocks(cudaStream_t stream, std::string_view job, Type type, Index blocks,
                   const Arguments& arguments, int threads = vector_threads) {
  const Launcher launcher(stream);
  launcher.launch(kernel_for(launcher, job, type), {{blocks, 1, 1}, threads}, &arguments);
}

/// Of the least power of 2 that is at least `count`, within these bounds.
inline int log2_for(Index count, int least, int most) {
  int log2 = least;
  while (log2 < most && Index{1} << log2 < count) ++log2;
  return log2;
}

/// The kernels that hold rows in registers come in widths of 4 to 32.
inline int log2_of_width_for(Index columns) { return log2_for(columns, 2, 5); }

inline bool lies_by_columns(const Matrix& matrix) {
  return (matrix.row_step == 1 || matrix.row_step == -1) && matrix.row_growth == 0;
}

}  // namespace cublas_lazy::builtin
