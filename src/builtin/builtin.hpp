// The builtin backend: kernels of our own, and a runtime, on nothing but the driver.
#pragma once

#include "src/implementations.hpp"
#include "src/kernels/registry.hpp"

namespace cublas_lazy::builtin {

/// Makes the front end compute with our kernels.
void prepare();

std::unique_ptr<kernels::Runtime> kernel_runtime();

void add_device_functions(FunctionTable& table);
void add_property_functions(FunctionTable& table);
void add_allocation_functions(FunctionTable& table);
void add_copy_functions(FunctionTable& table);
void add_stream_functions(FunctionTable& table);
void add_graph_functions(FunctionTable& table);
void add_launch_functions(FunctionTable& table);

}  // namespace cublas_lazy::builtin
