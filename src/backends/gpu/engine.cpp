#include "src/backends/gpu/engine.hpp"

#include "loader/base/text.hpp"
#include "src/backends/gpu/gemm/gemm.hpp"
#include "src/backends/gpu/launch/driver_error.hpp"
#include "src/backends/gpu/launch/launcher.hpp"
#include "src/backends/gpu/launch/scratch.hpp"
#include "src/backends/gpu/launch/transfer.hpp"
#include "src/backends/gpu/reduction.hpp"

namespace cublas_lazy::builtin {
namespace {

/// More than any GPU runs at once; each block then loops.
constexpr Index most_vector_blocks = 1 << 16;

template <class Work>
auto failing_with(cublasStatus_t status, Work work) {
  try {
    return work();
  } catch (const DriverError& error) {
    const bool lacks_memory = error.status == cudaErrorMemoryAllocation;
    reject(lacks_memory ? CUBLAS_STATUS_ALLOC_FAILED : status, error.what, error.details);
  }
}

void launch_for_vectors(const char* job, cudaDataType type, Index blocks, const void* arguments,
                        cudaStream_t stream) {
  failing_with(CUBLAS_STATUS_EXECUTION_FAILED, [&] {
    const Launcher launcher(stream);
    launcher.launch(launcher.load(concat("portable_", job, "_", name_of(type))),
                    {{std::min(blocks, most_vector_blocks), 1, 1}, vector_threads}, arguments);
  });
}

class BuiltinEngine final : public blas::Engine {
 public:
  bool is_on_host() const override { return false; }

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

  void gemm(const blas::Gemm& problem, const blas::HandleState& state) const override {
    failing_with(CUBLAS_STATUS_EXECUTION_FAILED, [&] { queue_gemm(problem, state); });
  }

  void combine(const Combination& problem, cudaDataType type, cudaStream_t stream) const override {
    Index count = 0;
    require(!__builtin_mul_overflow(problem.rows, problem.columns, &count),
            CUBLAS_STATUS_INVALID_VALUE, "the sizes reach past the end of memory");
    launch_for_vectors("combine", type, blocks_for(count, vector_threads), &problem, stream);
  }

  void gemv(const Gemv& problem, cudaDataType type, cudaStream_t stream) const override {
    launch_for_vectors("gemv", type, blocks_for(problem.rows, gemv_rows_in_block(problem)),
                       &problem, stream);
  }

  void reduce(const Reduction& problem, cudaDataType type,
              const blas::HandleState& state) const override {
    failing_with(CUBLAS_STATUS_EXECUTION_FAILED, [&] { queue_reduction(problem, type, state); });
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

constexpr BuiltinEngine builtin_engine;

}  // namespace

void prepare(const Driver& driver) {
  // Until it has started, another driver may still take its place.
  if (driver.is_started) look_up_driver_calls(driver.library);
  blas::use_engine(builtin_engine);
}

std::string try_compiler() {
  constexpr std::array of_the_compiler{cudaErrorInvalidPtx, cudaErrorJitCompilerNotFound,
                                       cudaErrorUnsupportedPtxVersion,
                                       cudaErrorJitCompilationDisabled};
  try {
    Launcher(nullptr).load("portable_combine_f32");
  } catch (const DriverError& error) {
    if (contains(of_the_compiler, error.status)) return error.details;
  } catch (const CallError&) {
    return {};  // The report already names a card that has no tier.
  }
  return {};
}

}  // namespace cublas_lazy::builtin
