// The cpu backend: one pretend device, whose memory is the host's and whose streams never lag.
#pragma once

#include <string>

#include "loader/facts/settings.hpp"
#include "src/core/function_table.hpp"

namespace cublas_lazy::cpu {

/// Loads the system's BLAS if there is one, and names who will multiply.
std::string prepare(const Settings& settings);

void add_device_functions(FunctionTable& table);
void add_allocation_functions(FunctionTable& table);
void add_copy_functions(FunctionTable& table);
void add_stream_functions(FunctionTable& table);

void check_device(int device);
void check_stream(cudaStream_t stream);

/// Sets an output argument of a runtime function.
template <class Value>
cudaError_t give(Value* output, const Value& value) {
  require_output(output);
  *output = value;
  return cudaSuccess;
}

}  // namespace cublas_lazy::cpu
