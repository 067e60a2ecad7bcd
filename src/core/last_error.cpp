#include "src/core/last_error.hpp"

#include <utility>

#include "src/core/module.hpp"
#include "src/core/native_address.hpp"

namespace cublas_lazy {
namespace {

using ErrorQuery = signature_cudaGetLastError;

thread_local cudaError_t our_runtime_error = cudaSuccess;
thread_local cublasStatus_t our_legacy_error = CUBLAS_STATUS_SUCCESS;

std::atomic<ErrorQuery*> native_get{nullptr};
std::atomic<ErrorQuery*> native_peek{nullptr};

// Raising ours clears the runtime's, so an error that the runtime holds is the later one.
cudaError_t latest_of(const std::atomic<ErrorQuery*>& native, cudaError_t ours) {
  ErrorQuery* query = native;
  const cudaError_t theirs = query != nullptr ? query() : cudaSuccess;
  return theirs != cudaSuccess ? theirs : ours;
}

cudaError_t get_last_error() {
  return latest_of(native_get, std::exchange(our_runtime_error, cudaSuccess));
}

cudaError_t peek_at_last_error() { return latest_of(native_peek, our_runtime_error); }

/// Until we first raise an error, these slots point straight at the runtime and cost nothing.
void intercept(const char* name, std::atomic<ErrorQuery*>& native, Slot<ErrorQuery>& slot,
               ErrorQuery* wrapper) {
  if (native == nullptr) native = reinterpret_cast<ErrorQuery*>(native_address(name));
  if (native != nullptr) slot.point_at(wrapper);
}

cublasStatus_t get_legacy_error() {
  auto* native = reinterpret_cast<signature_cublasGetError*>(native_address("cublasGetError"));
  const cublasStatus_t theirs = native != nullptr ? native() : CUBLAS_STATUS_SUCCESS;
  const cublasStatus_t ours = std::exchange(our_legacy_error, CUBLAS_STATUS_SUCCESS);
  return ours != CUBLAS_STATUS_SUCCESS ? ours : theirs;
}

}  // namespace

void raise_runtime_error(cudaError_t error) noexcept {
  our_runtime_error = error;
  try {
    intercept("cudaGetLastError", native_get, slot_cudaGetLastError, get_last_error);
    intercept("cudaPeekAtLastError", native_peek, slot_cudaPeekAtLastError, peek_at_last_error);
  } catch (...) {
    return;  // Out of memory. The failing call still returns the error.
  }
  // Asking the runtime starts CUDA, which a call that needs no GPU must not do.
  const Report* report = chooser().peek();
  if (report != nullptr && report->facts.driver.is_started) latest_of(native_get, cudaSuccess);
}

void raise_legacy_error(cublasStatus_t status) noexcept { our_legacy_error = status; }

void add_legacy_error_query(FunctionTable& table) {
  CUBLAS_LAZY_ADD(table, cublasGetError, get_legacy_error);
}

void add_runtime_error_queries(FunctionTable& table) {
  CUBLAS_LAZY_ADD(table, cudaGetLastError, get_last_error);
  CUBLAS_LAZY_ADD(table, cudaPeekAtLastError, peek_at_last_error);
}

}  // namespace cublas_lazy
