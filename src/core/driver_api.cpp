#include "src/core/driver_api.hpp"

#include "loader/os/os.hpp"
#include "src/core/module.hpp"

namespace cublas_lazy {

void* driver_library() {
  const Report& report = chooser().current();
  return report.selection.is_on_cpu() ? nullptr : report.facts.driver.library;
}

void* DriverSymbol::look_up(void* library) {
  void* found = address_ = os::find_symbol(library, name_);
  is_absent_ = library != nullptr && found == nullptr;
  return found;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define CUBLAS_LAZY_DRIVER_CALL(scope, name, since, parameters) \
  decltype(scope::name) scope::name{#name, since};
// NOLINTEND(bugprone-macro-parentheses)
#include "src/core/generated/driver_calls.inc"
#undef CUBLAS_LAZY_DRIVER_CALL

void look_up_driver_calls(void* library) {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are names.
#define CUBLAS_LAZY_DRIVER_CALL(scope, name, since, parameters) scope::name.look_up(library);
#include "src/core/generated/driver_calls.inc"
}

}  // namespace cublas_lazy
