// The places of the automatic search, in order.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "loader/discover/layouts.hpp"
#include "loader/facts/facts.hpp"
#include "loader/os/os.hpp"

namespace cublas_lazy {

/// The process that a search is made for. Tests make up their own.
struct Process {
  std::function<std::string(const char*)> environment;
  std::vector<os::Module> modules;
  bool is_privileged = false;
  std::string system_root = os::system_root();

  static Process current();
};

struct Place {
  std::string folder;
  Origin origin;
};

/// Library folders, all absolute: nothing depends on the working directory.
std::vector<Place> automatic_places(const Process& process, Folders& folders);

/// The module that holds this code, those that share its state and, if it is our shared library,
/// those that link it. For the stand-ins, the program and whatever links NVIDIA's libraries.
std::vector<const os::Module*> calling_modules(const Process& process);

bool is_stand_in(const os::Module& module);

/// If this code is behind the stand-ins, and theirs for Lt is loaded. A real libcublas binds to
/// that by name, and it then passes the calls on. Null on Windows.
const os::Module* own_stand_in_for_lt(const Process& process);

/// The entries of a list of paths that do not depend on the working directory.
std::vector<std::string> absolute_entries(const Process& process, const char* variable);

/// The folders that the system loader would search, in its order.
std::vector<std::string> system_folders(const Process& process);

/// Those, and the places where some systems keep the driver.
std::vector<std::string> driver_folders(const Process& process);

}  // namespace cublas_lazy
