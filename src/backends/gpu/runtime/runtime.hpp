// The builtin backend's CUDA runtime, built on the driver API.
#pragma once

#include "src/core/function_table.hpp"
#include "src/fatbin/registry.hpp"

namespace cublas_lazy::builtin {

extern const fatbin::ModuleLoader module_loader;

void add_device_functions(FunctionTable& table);
void add_property_functions(FunctionTable& table);
void add_allocation_functions(FunctionTable& table);
void add_copy_functions(FunctionTable& table);
void add_stream_functions(FunctionTable& table);
void add_graph_functions(FunctionTable& table);
void add_launch_functions(FunctionTable& table);
void add_graph_node_functions(FunctionTable& table);
void add_array_functions(FunctionTable& table);
void add_array_copies(FunctionTable& table);
void add_passed_on_functions(FunctionTable& table);

/// Where single functions stand in beside NVIDIA's runtime, that has the program's kernels and
/// variables.
void use_vendor_modules();

}  // namespace cublas_lazy::builtin
