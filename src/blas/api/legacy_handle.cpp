// The legacy API has one hidden handle, and letters for modes.
#include "loader/base/text.hpp"
#include "loader/os/log.hpp"
#include "loader/os/shared.hpp"
#include "src/blas/api/api.hpp"
#include "src/blas/api/entry_points.hpp"
#include "src/blas/ops/backend.hpp"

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
  return (backend().is_on_host() ? cpu_hidden_handle : gpu_hidden_handle).get();
}

cublasStatus_t initialise() {
  HiddenHandle& handle = hidden_handle();
  if (!handle.is_open) handle.context = backend().open_handle();
  handle.is_open = true;
  handle.stream = nullptr;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t shut_down() {
  HiddenHandle& handle = hidden_handle();
  if (handle.is_open.exchange(false)) backend().close_handle(handle.context);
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
  *memory = backend().allocate(static_cast<size_t>(count) * static_cast<size_t>(element_size));
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t release(void* memory) {
  if (memory != nullptr) backend().release(memory);
  return CUBLAS_STATUS_SUCCESS;
}

/// cuBLAS prints this on stdout.
void report_bad_argument(const char* routine, int position) {
  log_once(LogLevel::error, concat("cublasXerbla: argument ", position, " of ",
                                   trim(routine != nullptr ? routine : ""), " is not valid"));
}

}  // namespace

int Letter::index_in(std::string_view choices) const {
  const size_t index = choices.find(static_cast<char>(letter_ & ~('a' - 'A')));
  if (index == std::string_view::npos) {
    reject(CUBLAS_STATUS_INVALID_VALUE, "a letter names no mode",
           concat("it is '", std::string(1, letter_), "' and must be one of ", choices));
  }
  return static_cast<int>(index);
}

HandleState legacy_state() {
  const ForeignHandles* foreign = foreign_handles();
  return foreign != nullptr ? foreign->legacy_state() : HandleState{hidden_handle().stream};
}

void add_legacy_handle_functions(FunctionTable& table) {
  CUBLAS_LAZY_ADD(table, cublasInit, initialise);
  CUBLAS_LAZY_ADD(table, cublasShutdown, shut_down);
  CUBLAS_LAZY_ADD(table, cublasSetKernelStream, set_stream);
  CUBLAS_LAZY_ADD(table, cublasAlloc, allocate);
  CUBLAS_LAZY_ADD(table, cublasFree, release);
  CUBLAS_LAZY_ADD(table, cublasXerbla, report_bad_argument);
}

}  // namespace cublas_lazy::blas
