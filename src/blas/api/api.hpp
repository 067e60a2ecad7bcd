// The cuBLAS API of our own backends: handles, argument checks and quick returns. An Engine
// computes.
#pragma once

#include "src/core/function_table.hpp"

namespace cublas_lazy::blas {

void add_handle_functions(FunctionTable& table);
void add_gemm_functions(FunctionTable& table);
void add_matrix_functions(FunctionTable& table);
void add_vector_functions(FunctionTable& table);
void add_transfer_functions(FunctionTable& table);
void add_legacy_functions(FunctionTable& table);

}  // namespace cublas_lazy::blas
