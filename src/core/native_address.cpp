#include "src/core/native_address.hpp"

#include <array>
#include <atomic>

#include "loader/discover/open.hpp"
#include "src/core/module.hpp"

namespace cublas_lazy {
namespace {

// A library in use is never closed, so an address holds for good.
std::array<std::atomic<void*>, FunctionSet().size()> known_addresses;

}  // namespace

void* native_address(const char* name) {
  const Report* report = chooser().peek();
  const std::optional<FunctionId> id = find_function(name);
  if (report == nullptr || !id) return nullptr;
  if (void* known = known_addresses[*id]) return known;
  const Candidate* chosen = report->chosen(function(*id).component());
  if (chosen == nullptr || !chosen->exports[*id] || is_disabled(report->facts, *id)) return nullptr;
  return known_addresses[*id] = find_native(*chosen, *id);
}

}  // namespace cublas_lazy
