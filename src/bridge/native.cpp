#include "src/bridge/native.hpp"

#include "loader/base/text.hpp"
#include "loader/facts/describe.hpp"
#include "src/core/module.hpp"

namespace cublas_lazy::bridge {

void* required_native(const char* name) {
  if (void* address = native_address(name)) return address;
  unsupported(starts_with(name, "cuda") ? Component::runtime : Component::cublas,
              "it needs a function that is missing or disabled", name);
}

Version loaded_version(Component component) {
  const Report& report = chooser().current();
  const Candidate* chosen = report.chosen(component);
  return chosen != nullptr ? chosen->version : report.facts.caller.headers(component);
}

void unsupported(Component component, const char* what, std::string_view details) {
  const int status = component == Component::runtime ? int{cudaErrorNotSupported}
                                                     : int{CUBLAS_STATUS_NOT_SUPPORTED};
  const Choice& choice = chooser().current().selection.choice(component);
  const std::string in_use = choice.is_ours()
                                 ? concat("the ", name_of(choice.backend), " backend")
                                 : describe_release(component, loaded_version(component));
  reject(status, what, concat(details, details.empty() ? "" : "; ", in_use, " is in use"));
}

}  // namespace cublas_lazy::bridge
