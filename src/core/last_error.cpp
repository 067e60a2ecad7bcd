#include "src/core/last_error.hpp"

#include "loader/os/shared.hpp"
#include "loader/os/threads.hpp"
#include "src/core/module.hpp"
#include "src/core/native_address.hpp"

namespace cublas_lazy {
namespace {

using ErrorQuery = signature_cudaGetLastError;

struct OurErrors {
  os::ThreadValue runtime;
  os::ThreadValue legacy;
  std::atomic<bool> has_raised_runtime_error{false};  ///< Until then a query only forwards.
};

Shared<OurErrors> shared_errors("last errors");

template <class Error>
Error take(const os::ThreadValue& value, bool clears) {
  const uintptr_t error = value.get();
  if (clears && error != 0) value.set(0);
  return static_cast<Error>(error);
}

template <bool clears>
cudaError_t our_runtime_error() noexcept {
  return take<cudaError_t>(shared_errors.get().runtime, clears);
}

template <bool clears>
ErrorQuery* native_query() {
  static std::atomic<void*> known{nullptr};
  if (known.load(std::memory_order_relaxed) == nullptr)
    known = native_address(clears ? "cudaGetLastError" : "cudaPeekAtLastError");
  return reinterpret_cast<ErrorQuery*>(known.load(std::memory_order_relaxed));
}

// Programs ask after every launch, so this goes without the guard that other functions have.
// Binding has found all that it needs.
template <bool clears>
cudaError_t latest_runtime_error() noexcept {
  ErrorQuery* native = native_query<clears>();
  if (!shared_errors.get().has_raised_runtime_error.load(std::memory_order_relaxed))
    return native();
  const cudaError_t ours = our_runtime_error<clears>();
  // Raising ours clears the runtime's, so an error that the runtime holds is the later one.
  const cudaError_t theirs = native();
  return theirs != cudaSuccess ? theirs : ours;
}

cublasStatus_t get_legacy_error() {
  auto* native = reinterpret_cast<signature_cublasGetError*>(native_address("cublasGetError"));
  const cublasStatus_t theirs = native != nullptr ? native() : CUBLAS_STATUS_SUCCESS;
  const auto ours = take<cublasStatus_t>(shared_errors.get().legacy, true);
  return ours != CUBLAS_STATUS_SUCCESS ? ours : theirs;
}

void add_queries(FunctionTable& table, ErrorQuery* get, ErrorQuery* peek) {
  shared_errors.get();
  table.add_unguarded("cudaGetLastError", reinterpret_cast<void*>(get));
  table.add_unguarded("cudaPeekAtLastError", reinterpret_cast<void*>(peek));
  CUBLAS_LAZY_ADD(table, cublasGetError, get_legacy_error);
}

}  // namespace

// Out of memory, these two record nothing. The failing call still returns its error.

void raise_runtime_error(cudaError_t error) noexcept {
  try {
    OurErrors& errors = shared_errors.get();
    errors.runtime.set(error);
    errors.has_raised_runtime_error = true;
    // Asking the runtime starts CUDA, which a call that needs no GPU must not do.
    const Report* report = chooser().peek();
    if (report == nullptr || !report->facts.driver.is_started) return;
    if (ErrorQuery* native = native_query<true>()) native();
  } catch (...) {
    return;
  }
}

void raise_legacy_error(cublasStatus_t status) noexcept {
  try {
    shared_errors.get().legacy.set(status);
  } catch (...) {
    return;
  }
}

void add_error_queries(FunctionTable& table) {
  add_queries(table, our_runtime_error<true>, our_runtime_error<false>);
}

void add_error_wrappers(FunctionTable& table) {
  add_queries(table, latest_runtime_error<true>, latest_runtime_error<false>);
}

}  // namespace cublas_lazy
