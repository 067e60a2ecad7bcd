// Tensor maps, which describe a batch of matrices to Hopper's TMA.
#pragma once

#include "src/backends/gpu/launch/arguments.hpp"

namespace cublas_lazy::builtin {

struct StoredBatch {
  GemmMatrix matrix;
  Index rows;
  Index columns;
  Index batch_count;
  int element_bytes;
};

bool is_aligned(const StoredBatch& batch);
/// As MatrixFacts has it.
int alignment_of(const StoredBatch& batch);
bool suits_tma(const StoredBatch& batch);

/// With the 128-byte swizzle. Gives whether the driver accepted it.
bool encode_tensor_map(TensorMap& map, const StoredBatch& batch, int box_columns,
                       bool rounds_to_tf32);

}  // namespace cublas_lazy::builtin
