// What a GEMM program needs of the legacy API, which has one hidden handle and no status returns.
#include "loader/os/shared.hpp"
#include "src/blas/api/api.hpp"
#include "src/blas/api/gemm.hpp"
#include "src/blas/ops/engine.hpp"

namespace cublas_lazy::blas {
namespace {

struct HiddenHandle {
  std::atomic<cudaStream_t> stream{nullptr};
  std::atomic<bool> is_open{false};
  std::atomic<uint64_t> context{0};
};

Shared<HiddenHandle> cpu_hidden_handle("cpu legacy handle");
Shared<HiddenHandle> gpu_hidden_handle("gpu legacy handle");

HiddenHandle& hidden_handle() {
  return (engine().is_on_host() ? cpu_hidden_handle : gpu_hidden_handle).get();
}

cublasOperation_t operation_for(char letter) {
  if (letter == 'n' || letter == 'N') return CUBLAS_OP_N;
  if (letter == 't' || letter == 'T') return CUBLAS_OP_T;
  require(letter == 'c' || letter == 'C', CUBLAS_STATUS_INVALID_VALUE,
          "transa or transb is not N, T or C");
  return CUBLAS_OP_C;
}

template <class T>
void gemm(char op_a, char op_b, int m, int n, int k, T alpha, const T* a, int lda, const T* b,
          int ldb, T beta, T* c, int ldc) {
  constexpr cudaDataType type = type_of<T>;
  run({hidden_handle().stream}, {m,
                                 n,
                                 k,
                                 {a, type, lda, 0, operation_for(op_a)},
                                 {b, type, ldb, 0, operation_for(op_b)},
                                 {c, type, ldc},
                                 type,
                                 &alpha,
                                 &beta});
}

cublasStatus_t initialise() {
  HiddenHandle& handle = hidden_handle();
  if (!handle.is_open) handle.context = engine().open_handle();
  handle.is_open = true;
  handle.stream = nullptr;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t shut_down() {
  HiddenHandle& handle = hidden_handle();
  if (handle.is_open.exchange(false)) engine().close_handle(handle.context);
  handle.stream = nullptr;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t set_stream(cudaStream_t stream) {
  hidden_handle().stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t allocate(int count, int element_size, void** memory) {
  require(count > 0 && element_size > 0 && memory != nullptr, CUBLAS_STATUS_INVALID_VALUE,
          "a size is not positive, or the output pointer is null");
  *memory = engine().allocate(static_cast<size_t>(count) * static_cast<size_t>(element_size));
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t release(void* memory) {
  if (memory != nullptr) engine().release(memory);
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

void add_legacy_functions(FunctionTable& table) {
  CUBLAS_LAZY_ADD(table, cublasInit, initialise);
  CUBLAS_LAZY_ADD(table, cublasShutdown, shut_down);
  CUBLAS_LAZY_ADD(table, cublasSetKernelStream, set_stream);
  CUBLAS_LAZY_ADD(table, cublasAlloc, allocate);
  CUBLAS_LAZY_ADD(table, cublasFree, release);
  CUBLAS_LAZY_ADD(table, cublasSgemm, gemm);
  CUBLAS_LAZY_ADD(table, cublasDgemm, gemm);
  CUBLAS_LAZY_ADD(table, cublasCgemm, gemm);
  CUBLAS_LAZY_ADD(table, cublasZgemm, gemm);
}

}  // namespace cublas_lazy::blas
