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
  os::Mutex mutex;  ///< No slot is pointed past its wrapper once an error has been raised.
  std::atomic<bool> has_raised_runtime_error{false};
  std::atomic<bool> are_all_queries_wrapped{false};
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
std::atomic<ErrorQuery*> known_native_query{nullptr};

template <bool clears>
ErrorQuery* native_query() {
  if (known_native_query<clears> == nullptr)
    known_native_query<clears> = reinterpret_cast<ErrorQuery*>(
        native_address(clears ? "cudaGetLastError" : "cudaPeekAtLastError"));
  return known_native_query<clears>;
}

template <bool clears>
void repoint_slot(ErrorQuery* from, ErrorQuery* to) {
  void* expected = reinterpret_cast<void*>(from);
  (clears ? slot_cudaGetLastError : slot_cudaPeekAtLastError)
      .address.compare_exchange_strong(expected, reinterpret_cast<void*>(to));
}

void wrap_own_queries();

// Programs ask after every launch, so until a module raises an error this steps out of the way.
template <bool clears>
cudaError_t latest_runtime_error() noexcept {
  ErrorQuery* native = native_query<clears>();
  if (OurErrors& errors = shared_errors.get(); !errors.has_raised_runtime_error) {
    cublas_lazy_anchor.on_alert = wrap_own_queries;
    const std::lock_guard lock(errors.mutex);
    if (!errors.has_raised_runtime_error)
      repoint_slot<clears>(latest_runtime_error<clears>, native);
  }
  const cudaError_t ours = our_runtime_error<clears>();
  // Raising ours clears the runtime's, so an error that the runtime holds is the later one.
  const cudaError_t theirs = native();
  return theirs != cudaSuccess ? theirs : ours;
}

void wrap_own_queries() {
  repoint_slot<true>(known_native_query<true>, latest_runtime_error<true>);
  repoint_slot<false>(known_native_query<false>, latest_runtime_error<false>);
}

void wrap_queries_of_all_modules(OurErrors& errors) {
  {
    const std::lock_guard lock(errors.mutex);
    errors.has_raised_runtime_error = true;
  }
  alert_sharing_copies();
  errors.are_all_queries_wrapped = true;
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
    if (!errors.are_all_queries_wrapped) wrap_queries_of_all_modules(errors);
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
