// One GEMM on its way to the stream. Tests and the tuner queue it by plans of their own choice.
#pragma once

#include "src/backends/gpu/gemm/correction.hpp"
#include "src/backends/gpu/gemm/fusion.hpp"
#include "src/backends/gpu/gemm/geometry.hpp"
#include "src/backends/gpu/gemm/tensor_map.hpp"
#include "src/backends/gpu/launch/launcher.hpp"
#include "src/blas/ops/problems.hpp"
#include "src/blas/ops/queue.hpp"

namespace cublas_lazy::builtin {

class GemmCall {
 public:
  GemmCall(const FusedProduct& problem, const blas::Queue& queue);

  const GemmFacts& facts() const { return facts_; }
  DeviceFacts& device() { return device_; }
  const DeviceFacts& device() const { return device_; }

  Plan best_plan() const;
  Plan best_plan_on(const DeviceFacts& device) const;
  double time_of(const Plan& plan) const { return estimate(facts_, device_, plan).total(); }
  double corrected_time_of(const Plan& plan) const {
    return corrected_time(estimate(facts_, device_, plan), facts_, device_, plan);
  }

  Index scratch_bytes(const Plan& plan) const;

  /// For each input that has somewhere to go.
  PackArguments packing_into(const std::array<std::optional<StoredBatch>, 2>& places) const;

  /// Queues nothing, and gives false, if the driver gives no workspace or no tensor map.
  bool queue(const Plan& plan) const;

 private:
  /// A, B and C.
  using Matrices = std::array<StoredBatch, 3>;

  GemmCall(const blas::Queue& queue, const FusedProduct& problem);

  Matrices as_multiplied(const Plan& plan, char* scratch, const ScratchOffsets& offsets) const;
  bool encode_output_maps(WarpgroupArguments& arguments, const GemmKernel& kernel,
                          const StoredBatch& c, Specialisation how) const;
  bool encode_input_maps(WarpgroupArguments& arguments, const Matrices& matrices) const;
  Kernel load_packer() const;
  void pack_short(const Kernel& kernel, const Plan& plan, const Matrices& packed) const;
  void pack(const Kernel& kernel, const Plan& plan, const Matrices& packed) const;
  void lay_out(GemmArguments& product, const Plan& plan) const;
  void multiply(const Kernel& kernel, const Plan& plan, WarpgroupArguments& arguments) const;
  void reduce(const Kernel& kernel, const Plan& plan, const GemmArguments& product,
              const GemmMatrix& partial_sums) const;
  StoredBatch row_sums(const Plan& plan, char* memory) const;
  Index row_sums_bytes(const Plan& plan) const;
  void add_up_bias_gradient(const Kernel& kernel, const StoredBatch& sums) const;
  void zero_amaxes() const;

  blas::Queue queue_;
  Matrices given_;
  GemmArguments whole_;
  Fusion fusion_;
  GemmFacts facts_;
  Launcher launcher_;
  DeviceFacts device_;
};

inline unsigned narrow(Index count) { return static_cast<unsigned>(count); }

inline Index blocks_of(const PackArguments& packing) {
  const auto& [a, b] = packing.jobs;
  return Index{a.blocks.value} * a.batch_count + Index{b.blocks.value} * b.batch_count;
}

}  // namespace cublas_lazy::builtin
