// The cpu backend's Backend, which computes before it returns.
#include <vector>

#include "loader/os/published.hpp"
#include "src/backends/cpu/bounds.hpp"
#include "src/backends/cpu/cpu.hpp"
#include "src/backends/cpu/heap.hpp"
#include "src/backends/cpu/loops.hpp"
#include "src/blas/ops/backend.hpp"
#include "src/blas/ops/host_numbers.hpp"

namespace cublas_lazy::cpu {
namespace {

using blas::Queue;

/// Beyond this, halving and GEMM are faster than the plain loops.
constexpr Index largest_unblocked = 32;
constexpr Index most_scratch_bytes = Index{1} << 30;

Published<SystemBlas> system_blas;

/// It has one algorithm.
class CpuLt final : public blas::LtBackend {
 public:
  void matmul(const FusedProduct& problem, const std::optional<blas::Algorithm>& /*algorithm*/,
              const Queue& /*queue*/) const override {
    cpu::matmul(problem, *system_blas.get());
  }
  std::vector<blas::KernelFamily> families_for(const FusedProduct& /*problem*/) const override {
    return {only.algorithm.family};
  }
  std::vector<blas::Alternative> alternatives(const FusedProduct& /*problem*/, bool /*lists_all*/,
                                              const Queue& /*queue*/) const override {
    return {only};
  }
  std::optional<blas::Alternative> if_it_suits(const FusedProduct& /*problem*/,
                                               const blas::Algorithm& algorithm,
                                               const Queue& /*queue*/) const override {
    return algorithm.family.id == only.algorithm.family.id ? std::optional(only) : std::nullopt;
  }

 private:
  static constexpr blas::Alternative only{{{0, 0, 0, false, false, false, true}, 1}, 0, 1};
};

constexpr CpuLt cpu_lt;

class CpuBackend final : public blas::Backend {
 public:
  void matmul(const Product& problem, const Queue& /*queue*/) const override {
    cpu::matmul(problem, *system_blas.get());
  }
  void matvec(const Product& problem, const Queue& /*queue*/) const override {
    cpu::matvec(problem);
  }
  void update(const RankUpdate& problem, const Queue& /*queue*/) const override {
    compute(problem);
  }
  void map(const VectorMap& problem, const Queue& /*queue*/) const override { compute(problem); }
  void map(const MatrixMap& problem, const Queue& /*queue*/) const override { compute(problem); }
  void reduce(const Reduction& problem, bool /*is_for_host*/,
              const Queue& /*queue*/) const override {
    compute(problem);
  }
  void make_rotation(const RotationSetup& problem, const Queue& /*queue*/) const override {
    blas::make_rotation_on_host(problem);
  }
  void factor(const QrFactorisation& problem, const Queue& /*queue*/) const override {
    compute(problem);
  }
  void swap_rows(const RowSwaps& problem, const Queue& /*queue*/) const override {
    compute(problem);
  }
  void check_diagonal(const DiagonalCheck& problem, const Queue& /*queue*/) const override {
    compute(problem);
  }

  const blas::LtBackend& lt() const override { return cpu_lt; }

  bool try_solve(const Solve& problem, const Queue& /*queue*/) const override {
    return compute_if_small(problem);
  }
  bool try_factor(const LuFactorisation& problem, const Queue& /*queue*/) const override {
    return compute_if_small(problem);
  }

  bool with_scratch(Index bytes, const Queue& queue, const ScratchWork& work) const override {
    if (bytes > most_scratch_bytes) return false;
    std::vector<char> memory(static_cast<size_t>(bytes));
    work(memory.data(), queue);
    return true;
  }

  void check_bounds(const char* name, const Matrix& operand, Index batch_count) const override {
    cpu::check_bounds(name, operand, batch_count);
  }

  bool is_on_host() const override { return true; }
  int device_count() const override { return 1; }
  void run_on_device(int /*device*/, const std::function<void()>& work) const override { work(); }
  uint64_t open_handle() const override { return 0; }
  void close_handle(uint64_t /*context*/) const override {}

  void copy(const blas::StridedCopy& copy, cudaStream_t /*stream*/,
            bool /*is_synchronous*/) const override {
    require(stays_in_block(copy.to, copy.to_pitch, copy.width, copy.count) &&
                stays_in_block(copy.from, copy.from_pitch, copy.width, copy.count),
            CUBLAS_STATUS_MAPPING_ERROR, "the range runs past the end of its allocation");
    copy_runs(copy.to, copy.to_pitch, copy.from, copy.from_pitch, copy.width, copy.count);
  }

  void* allocate(size_t bytes) const override {
    void* memory = cpu::allocate(bytes, MemoryKind::device);
    require(memory != nullptr, CUBLAS_STATUS_ALLOC_FAILED, "the host has too little memory");
    return memory;
  }

  void release(void* memory) const override {
    require(cpu::release(memory, MemoryKind::device), CUBLAS_STATUS_INTERNAL_ERROR,
            "the pointer is not the start of a live allocation");
  }

 private:
  template <class Problem>
  static bool compute_if_small(const Problem& problem) {
    if (problem.a.columns > largest_unblocked) return false;
    compute(problem);
    return true;
  }
};

constexpr CpuBackend cpu_backend;

}  // namespace

std::string prepare(const Settings& settings) {
  const SystemBlas& blas = system_blas.get_or_make([&] {
    return std::make_unique<SystemBlas>(SystemBlas::load(settings.cpu_blas, Process::current()));
  });
  blas::use_backend(cpu_backend);
  return blas.is_loaded() ? blas.description() : "the embedded GEMM";
}

}  // namespace cublas_lazy::cpu
