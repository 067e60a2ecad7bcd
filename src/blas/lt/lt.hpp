// cuBLASLt on our own backends.
#pragma once

#include "src/core/function_table.hpp"

namespace cublas_lazy::lt {

void add_descriptor_functions(FunctionTable& table);
void add_algorithm_functions(FunctionTable& table);
void add_heuristics(FunctionTable& table);
void add_matmul(FunctionTable& table);
void add_transform(FunctionTable& table);

}  // namespace cublas_lazy::lt
