// Our own code on the path to NVIDIA's libraries: in place of a function, or around it.
#pragma once

#include "src/core/function_table.hpp"

namespace cublas_lazy::bridge {

/// Status texts and the like, which can be answered with no library at all.
void add_standalone_functions(FunctionTable& table);

// cuBLAS and Lt.
void add_wide_functions(FunctionTable& table);
void add_grouped_gemm(FunctionTable& table);
void add_batched_gemv(FunctionTable& table);
void add_hints(FunctionTable& table);
void add_math_mode(FunctionTable& table);
void add_gemm_ex_for_10(FunctionTable& table);
void add_batch_limits_for_10(FunctionTable& table);
void add_lt_for_10(FunctionTable& table);
void add_lt_attributes(FunctionTable& table);

// The runtime, where one implementation is often one name's adapter and another's fallback.
void add_property_queries(Implementations& all);
void add_resource_functions(Implementations& all);
void add_graph_edge_functions(Implementations& all);
void add_graph_execution_functions(Implementations& all);
void add_capture_functions(Implementations& all);
void add_memory_functions(Implementations& all);
void add_launch_functions(Implementations& all);
void add_driver_queries(Implementations& all);
void add_renamed_functions(Implementations& all);

/// For a function of NVIDIA's cuBLAS that our kernels compute.
void use_vendor_handles();
void add_handle_watchers(FunctionTable& table);

void add_version_queries(FunctionTable& table);
void add_create_with_hint(FunctionTable& table);

const char* status_name(cublasStatus_t status);

/// The runtime's text for the errors that we raise ourselves, and for any other its name.
const char* text_of_error(cudaError_t error);

}  // namespace cublas_lazy::bridge
