// Loads the plug-ins that workload.c is built into.
#pragma once

#include <string>

#include "loader/base/path.hpp"
#include "loader/discover/layouts.hpp"
#include "loader/os/os.hpp"
#include "tests/benchmarks/workload.h"
#include "tests/support/command.hpp"

namespace cublas_lazy::test {

struct LoadedWorkload {
  const workload* functions = nullptr;
  std::string error;
  /// For a directly linked one: the install that it got, as a value for CUBLAS_LAZY_PATH.
  std::string install;
};

/// `name` is "lazy", or the name of a kit.
inline LoadedWorkload load_workload(const std::string& name) {
  LoadedWorkload loaded;
  void* plugin = os::open_library(built("workload_" + name + ".so"), loaded.error);
  loaded.functions = static_cast<const workload*>(os::find_symbol(plugin, "workload"));
  const std::string cublas = os::bound_dependency(plugin, "", "cublasCreate_v2");
  if (!cublas.empty()) loaded.install = install_root(parent_folder(os::real_path(cublas)));
  return loaded;
}

}  // namespace cublas_lazy::test
