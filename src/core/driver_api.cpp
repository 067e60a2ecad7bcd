#include "src/core/driver_api.hpp"

#include "loader/os/os.hpp"
#include "src/core/module.hpp"

namespace cublas_lazy {

void* driver_library() {
  const Report& report = chooser().current();
  return report.selection.is_on_cpu() ? nullptr : report.facts.driver.library;
}

void* DriverSymbol::look_up() { return address_ = os::find_symbol(driver_library(), name_); }

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define CUBLAS_LAZY_DRIVER_CALL(scope, name, since, parameters) \
  decltype(scope::name) scope::name{#name, since};
// NOLINTEND(bugprone-macro-parentheses)
#include "src/core/generated/driver_calls.inc"

}  // namespace cublas_lazy
