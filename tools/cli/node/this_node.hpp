// This node as another program would find it.
#pragma once

#include "loader/facts/facts.hpp"
#include "tools/cli/program/dependencies.hpp"

namespace cublas_lazy::cli {

/// Every function that any major has can be named in these.
Settings settings_from(const RawSettings& raw);

/// The search includes what is shipped with the program's files, and the environment of a Python.
/// `program` is the path that it is started by, or empty.
Facts facts_of_this_node(const std::string& program, const Dependencies& dependencies);

/// The driver's account of the GPUs, in place of NVML's. It takes a moment, and can show a fault.
void confirm_gpus(Facts& facts);

}  // namespace cublas_lazy::cli
