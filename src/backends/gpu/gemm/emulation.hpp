// f32 on the tensor cores, where the caller permits it. device/split_f32.hpp has the arithmetic.
#pragma once

#include "src/backends/gpu/gemm/call.hpp"

namespace cublas_lazy::builtin {

class EmulatedGemm {
 public:
  /// Whether the product is of a kind that can be emulated on this device.
  static bool takes(const GemmCall& native);

  EmulatedGemm(const Product& problem, const GemmCall& native, const blas::Queue& queue);

  /// In microseconds.
  double time() const;

  /// Queues nothing, and gives false, if there is no memory for the parts.
  bool queue() const;

 private:
  StoredBatch parts_of(size_t input, char* scratch) const;
  FusedProduct product_of_parts(char* scratch) const;
  Index scratch_bytes() const { return offsets_.back(); }

  const Product& problem_;
  const GemmCall& native_;
  blas::Queue queue_;
  Index depth_;
  /// Of A's parts, B's parts, the state, and room for a native split-K; and where that ends.
  std::array<Index, 5> offsets_{};
};

}  // namespace cublas_lazy::builtin
