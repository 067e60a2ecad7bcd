// Merges the errors that we raise with those that NVIDIA's libraries keep for each thread.
#pragma once

#include "src/core/function_table.hpp"

namespace cublas_lazy {

/// For our own backends.
void add_error_queries(FunctionTable& table);

/// Around NVIDIA's queries.
void add_error_wrappers(FunctionTable& table);

}  // namespace cublas_lazy
