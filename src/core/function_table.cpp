#include "src/core/function_table.hpp"

#include "loader/base/text.hpp"

namespace cublas_lazy {

void FunctionTable::add_unguarded(const char* name, void* address) {
  for (const char* suffix : {"", "_ptsz", "_ptds"}) {
    if (const std::optional<FunctionId> id = find_function(concat(name, suffix))) {
      addresses_[*id] = address;
    }
  }
}

FunctionSet FunctionTable::functions() const {
  FunctionSet set;
  for (FunctionId id = 0; id < addresses_.size(); ++id) set[id] = addresses_[id] != nullptr;
  return set;
}

}  // namespace cublas_lazy
