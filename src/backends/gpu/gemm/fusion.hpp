// Which share of Lt's epilogue each kernel of a plan is specialised for.
#pragma once

#include "src/backends/gpu/gemm/plan.hpp"
#include "src/backends/gpu/launch/arguments.hpp"

namespace cublas_lazy::builtin {

class Fusion {
 public:
  explicit Fusion(const FusedProduct& problem);

  /// Whether the plain epilogue cannot do it on every kernel.
  bool is_needed() const { return whole_.is_fused; }
  bool has_bias_gradient() const { return whole_.has_bias_gradient; }
  bool promotes_sums() const { return of_inputs_.promotes_sums; }

  /// Whether a warpgroup kernel can finish it in registers, if beta is 0 and TMA takes D.
  bool fits_registers() const { return fits_registers_; }

  Specialisation for_gemm(const GemmFacts& facts, const Plan& plan) const;
  const Specialisation& for_reduction() const { return whole_; }

 private:
  Specialisation of_inputs_{};
  Specialisation whole_{};
  bool has_only_bias_and_single_scales_ = false;
  bool fits_registers_ = false;
  Type d_type_;
};

/// Each that a GEMM without an epilogue may have.
std::vector<Specialisation> plain_specialisations_of(const GemmKernel& kernel);

}  // namespace cublas_lazy::builtin
