// Merges the errors that we raise with those that NVIDIA's libraries keep for each thread.
#pragma once

#include "src/core/function_table.hpp"

namespace cublas_lazy {

void add_legacy_error_query(FunctionTable& table);
void add_runtime_error_queries(FunctionTable& table);

}  // namespace cublas_lazy
