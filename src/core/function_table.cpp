#include "src/core/function_table.hpp"

#include "loader/base/text.hpp"

namespace cublas_lazy {

void FunctionTable::add_unguarded(const char* name, void* address) {
  const auto add_as = [&](std::string_view symbol) {
    if (const std::optional<FunctionId> id = find_function(symbol)) addresses_[*id] = address;
  };
  add_as(name);
  if (starts_with(name, "cublas")) return;
  for (const char* suffix : {"_ptsz", "_ptds"}) add_as(concat(name, suffix));
}

void FunctionTable::add_all_of(const FunctionTable& other) {
  for (FunctionId id = 0; id < addresses_.size(); ++id) {
    if (other[id] != nullptr) addresses_[id] = other[id];
  }
}

FunctionSet FunctionTable::functions() const {
  FunctionSet set;
  for (FunctionId id = 0; id < addresses_.size(); ++id) set[id] = addresses_[id] != nullptr;
  return set;
}

}  // namespace cublas_lazy
