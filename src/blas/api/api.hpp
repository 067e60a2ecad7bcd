// The cuBLAS API of our own backends: handles, argument checks and quick returns. The algorithms
// and a Backend compute.
#pragma once

#include "src/core/function_table.hpp"

namespace cublas_lazy::blas {

// These keep state of our own.
void add_handle_functions(FunctionTable& table);
void add_xt_handle_functions(FunctionTable& table);
void add_legacy_handle_functions(FunctionTable& table);
void add_logger_functions(FunctionTable& table);

// These can work on NVIDIA's handles too.
void add_transfer_functions(FunctionTable& table);
void add_level_1(FunctionTable& table);
void add_level_1_ex(FunctionTable& table);
void add_level_2(FunctionTable& table);
void add_batched_gemv(FunctionTable& table);
void add_gemm_functions(FunctionTable& table);
void add_level_3(FunctionTable& table);
void add_matrix_copies(FunctionTable& table);
void add_lapack(FunctionTable& table);

}  // namespace cublas_lazy::blas
