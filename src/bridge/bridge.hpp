// Our own code on the path to NVIDIA's libraries: in place of a function, or around it.
#pragma once

#include "src/implementations.hpp"

namespace cublas_lazy::bridge {

/// Status texts and the like, which can be answered with no library at all.
void add_standalone_functions(FunctionTable& table);

void add_version_queries(FunctionTable& table);
void add_create_with_hint(FunctionTable& table);
void add_legacy_error_query(FunctionTable& table);
void add_runtime_error_queries(FunctionTable& table);

const char* status_name(cublasStatus_t status);

}  // namespace cublas_lazy::bridge
