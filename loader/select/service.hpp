// How one function is served. Binding, CUBLAS_LAZY_REQUIRE and the reports all ask here.
#pragma once

#include <string>
#include <string_view>

#include "loader/facts/facts.hpp"

namespace cublas_lazy {

struct Selection;

enum class Service { native, adapter, fallback, builtin, cpu, missing };
std::string_view name_of(Service service);

struct Served {
  Service service;
  std::string reason;  ///< Why it is not native.
};

bool is_disabled(const Facts& facts, FunctionId id);

Served served_by(const Facts& facts, const Candidate& candidate, FunctionId id);
/// On the builtin or the cpu backend.
Served served_on(const Facts& facts, Backend backend, FunctionId id);
Served served(const Facts& facts, const Selection& selection, FunctionId id);

}  // namespace cublas_lazy
