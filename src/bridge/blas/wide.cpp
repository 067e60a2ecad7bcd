#include "src/bridge/blas/wide.hpp"

#include "src/bridge/bridge.hpp"

namespace cublas_lazy::bridge {

cublasStatus_t run_guarded(const WideFunction& function, const Words& words) noexcept {
  const os::UndisturbedCaller undisturbed;
  try {
    return WideCall(function, words).run();
  } catch (...) {
    return failure<cublasStatus_t>(status_of_current_exception(function.name));
  }
}

void add_wide_functions(FunctionTable& table) {
#define CUBLAS_LAZY_WIDE(narrow, names) \
  table.add_unguarded(Names_##narrow::name, reinterpret_cast<void*>(&Wide_##narrow::call));
#include "src/bridge/generated/wide.inc"
}

}  // namespace cublas_lazy::bridge
