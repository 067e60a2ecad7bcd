// This node as another program would find it.
#pragma once

#include "loader/facts/facts.hpp"
#include "tools/cli/program/dependencies.hpp"

namespace cublas_lazy::cli {

/// Every function that any major has can be named in these.
Settings settings_from(const RawSettings& raw);
Settings settings_of_this_process();

os::Module module_of(const std::string& path);
/// The same, as one that the search starts from.
os::Module caller_of(const std::string& path);

/// One that has loaded these files. `program` is the path that it is started by, or empty.
Process process_of(const std::string& program, const Dependencies& dependencies);

/// A driver that does not suit the kernel module shows only when it is started. That takes a
/// moment, so it is done only where there is another, or `must_know_gpus` and NVML does not tell.
Driver driver_for(const Process& process, const Settings& settings, bool must_know_gpus);

/// The search includes what is shipped with the process's files, and the environment of a Python.
void add_candidates(const Process& process, Facts& facts);

/// The driver is asked only if `driver` is empty, which then gets its facts.
Facts facts_without_libraries(const Process& process, std::optional<Driver>& driver);
Facts facts_of_this_node(const Process& process);

/// To the file that the settings name, if any. A stand-in writes its own over it.
void save_choice_of(const Facts& node);

/// The driver's account of the GPUs, in place of NVML's. It takes a moment, and can show a fault.
void confirm_gpus(Facts& facts);

}  // namespace cublas_lazy::cli
