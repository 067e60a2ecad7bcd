#include "src/backends/gpu/backend.hpp"

#include "loader/base/text.hpp"
#include "src/backends/gpu/gemm/alternatives.hpp"
#include "src/backends/gpu/gemm/fusion.hpp"
#include "src/backends/gpu/gemm/gemm.hpp"
#include "src/backends/gpu/launch/driver_error.hpp"
#include "src/backends/gpu/launch/embedded_kernels.hpp"
#include "src/backends/gpu/launch/launcher.hpp"
#include "src/backends/gpu/launch/scratch.hpp"
#include "src/backends/gpu/launch/transfer.hpp"
#include "src/backends/gpu/routines/routines.hpp"
#include "src/blas/ops/scratch_layout.hpp"

namespace cublas_lazy::builtin {
namespace {

using blas::Queue;

template <class Work>
auto failing_with(cublasStatus_t status, Work work) {
  try {
    return work();
  } catch (const DriverError& error) {
    const bool lacks_memory = error.status == cudaErrorMemoryAllocation;
    reject(lacks_memory ? CUBLAS_STATUS_ALLOC_FAILED : status, error.what, error.details);
  }
}

template <class Work>
auto executing(Work work) {
  return failing_with(CUBLAS_STATUS_EXECUTION_FAILED, work);
}

bool lend_scratch(Index bytes, const Queue& queue, const blas::Backend::ScratchWork& work) {
  const Launcher launcher(queue.stream);
  // For the split-K of a product within.
  const Index spare = std::min(4 * bytes, Index{4} << 20) / scratch_alignment * scratch_alignment;
  bytes = rounded_up(bytes, scratch_alignment);
  if (bytes + spare > launcher.device().scratch_bytes) return false;
  const Scratch scratch(launcher.generation(), queue, bytes + spare);
  if (scratch.data() == nullptr) return false;
  work(scratch.data(),
       {queue.stream, {{scratch.data() + bytes, static_cast<size_t>(spare)}}, true});
  return true;
}

class BuiltinLt final : public blas::LtBackend {
 public:
  void matmul(const FusedProduct& problem, const std::optional<blas::Algorithm>& algorithm,
              const Queue& queue) const override {
    executing([&] { queue_gemm(problem, algorithm, queue); });
  }
  std::vector<blas::KernelFamily> families_for(const FusedProduct& problem) const override {
    return executing([&] { return kernel_families_for(problem); });
  }
  std::vector<blas::Alternative> alternatives(const FusedProduct& problem, bool lists_all,
                                              const Queue& queue) const override {
    return executing([&] { return list_alternatives(problem, lists_all, queue); });
  }
  std::optional<blas::Alternative> if_it_suits(const FusedProduct& problem,
                                               const blas::Algorithm& algorithm,
                                               const Queue& queue) const override {
    return executing([&] { return alternative_for(problem, algorithm, queue); });
  }
};

constexpr BuiltinLt builtin_lt;

class BuiltinBackend final : public blas::Backend {
 public:
  void matmul(const Product& problem, const Queue& queue) const override {
    executing([&] { queue_gemm({problem}, std::nullopt, queue); });
  }
  void matvec(const Product& problem, const Queue& queue) const override {
    executing([&] { queue_matvec(problem, queue); });
  }
  void update(const RankUpdate& problem, const Queue& queue) const override {
    executing([&] { queue_update(problem, queue); });
  }
  void map(const VectorMap& problem, const Queue& queue) const override {
    executing([&] { queue_map(problem, queue); });
  }
  void map(const MatrixMap& problem, const Queue& queue) const override {
    executing([&] { queue_map(problem, queue); });
  }
  void reduce(const Reduction& problem, bool is_for_host, const Queue& queue) const override {
    executing([&] { queue_reduction(problem, is_for_host, queue); });
  }
  void make_rotation(const RotationSetup& problem, const Queue& queue) const override {
    executing([&] { queue_rotation(problem, queue); });
  }
  void factor(const QrFactorisation& problem, const Queue& queue) const override {
    executing([&] { queue_qr(problem, queue); });
  }
  void swap_rows(const RowSwaps& problem, const Queue& queue) const override {
    executing([&] { queue_swaps(problem, queue); });
  }
  void check_diagonal(const DiagonalCheck& problem, const Queue& queue) const override {
    executing([&] { queue_check(problem, queue); });
  }
  const blas::LtBackend& lt() const override { return builtin_lt; }
  bool try_solve(const Solve& problem, const Queue& queue) const override {
    return executing([&] { return queue_solve(problem, queue); });
  }
  bool try_factor(const LuFactorisation& problem, const Queue& queue) const override {
    return executing([&] { return queue_lu(problem, queue); });
  }
  bool try_symmetric_matvec(const Product& problem, const Queue& queue) const override {
    return executing([&] { return queue_symmetric_matvec(problem, queue); });
  }
  bool try_structured_matmul(const Product& problem, const Queue& queue) const override {
    return executing([&] { return queue_structured_gemm(problem, queue); });
  }
  bool try_solve_lu(const LuSolve& problem, const Queue& queue) const override {
    return executing([&] { return queue_solve(problem, queue); });
  }
  bool try_invert(const Inversion& problem, const Queue& queue) const override {
    return executing([&] { return queue_inversion(problem, queue); });
  }
  bool with_scratch(Index bytes, const Queue& queue, const ScratchWork& work) const override {
    return executing([&] { return lend_scratch(bytes, queue, work); });
  }

  /// Asking the driver would cost more than a short call takes.
  void check_bounds(const char* /*name*/, const Matrix& /*operand*/,
                    Index /*batch_count*/) const override {}

  bool is_on_host() const override { return false; }

  int device_count() const override {
    int count = 0;
    return driver::cuDeviceGetCount(&count) == 0 ? count : 0;
  }

  void run_on_device(int device, const std::function<void()>& work) const override {
    executing([&] {
      const ScopedDevice scope(device);
      work();
      check(driver::cuStreamSynchronize(nullptr), "the work failed");
    });
  }

  uint64_t open_handle() const override {
    return failing_with(CUBLAS_STATUS_NOT_INITIALIZED, [] {
      const Launcher launcher(nullptr);
      require(free_memory(nullptr) != cudaErrorStreamCaptureUnsupported,
              CUBLAS_STATUS_NOT_INITIALIZED, "a handle cannot be made during a capture");
      keep_scratch_reserve(launcher.generation());
      return launcher.generation().id;
    });
  }

  void close_handle(uint64_t context) const override {
    // A failure here belongs to earlier work, and cuBLAS does not report it either.
    driver::cuCtxSynchronize();
    release_scratch(context);
  }

  void copy(const blas::StridedCopy& copy, cudaStream_t stream,
            bool is_synchronous) const override {
    failing_with(CUBLAS_STATUS_MAPPING_ERROR,
                 [&] { check(transfer(copy, stream, is_synchronous), "the copy failed"); });
  }

  void* allocate(size_t bytes) const override {
    return failing_with(CUBLAS_STATUS_ALLOC_FAILED, [&] {
      void* memory = nullptr;
      enter_context();
      check(driver::cuMemAlloc_v2(&memory, bytes), "the allocation failed");
      return memory;
    });
  }

  void release(void* memory) const override {
    failing_with(CUBLAS_STATUS_INTERNAL_ERROR,
                 [&] { check(free_memory(memory), "the memory could not be freed"); });
  }
};

constexpr BuiltinBackend builtin_backend;

}  // namespace

void prepare(const Driver& driver) {
  // Until it has started, another driver may still take its place.
  if (driver.is_started) look_up_driver_calls(driver.library);
  blas::use_backend(builtin_backend);
}

std::string try_compiler() {
  constexpr std::array of_the_compiler{cudaErrorInvalidPtx, cudaErrorJitCompilerNotFound,
                                       cudaErrorUnsupportedPtxVersion,
                                       cudaErrorJitCompilationDisabled};
  try {
    Launcher(nullptr).load("portable_check_diagonal_f32");
  } catch (const DriverError& error) {
    if (contains(of_the_compiler, error.status)) return error.details;
  } catch (const CallError&) {
    return {};  // The report already names a card that has no tier.
  }
  return {};
}

std::vector<KernelToCompile> kernels_of(Tier tier) {
  std::vector<KernelToCompile> kernels;
  for (const EmbeddedKernel& kernel : embedded_kernels()) {
    const GemmKernels gemms = all_gemm_kernels();
    const GemmKernel* gemm = std::find_if(
        gemms.begin(), gemms.end(), [&](const GemmKernel& one) { return one.name == kernel.name; });
    if (gemm == gemms.end()) {
      kernels.push_back({kernel.name, {}});
    } else if (serves(*gemm, tier) && gemm->precision != Precision::fp8) {
      for (const Specialisation how : plain_specialisations_of(*gemm))
        kernels.push_back({kernel.name, how});
    }
  }
  return kernels;
}

std::string compile_ahead(const KernelToCompile& kernel, int device) {
  try {
    executing([&] {
      const ScopedDevice scope(device);
      Launcher(nullptr).load(kernel.name, false, kernel.how);
    });
    return {};
  } catch (const CallError& error) {
    return concat(kernel.name, ": ", error.what, ": ", error.details);
  }
}

}  // namespace cublas_lazy::builtin
