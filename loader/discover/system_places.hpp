// Where this kind of system keeps things. Each platform implements it, with the system_folders and
// driver_folders of places.hpp.
#pragma once

#include <string>
#include <vector>

#include "loader/discover/places.hpp"

namespace cublas_lazy {

/// What lies in the system's own folders was not shipped with any one program.
bool belongs_to_system(const Process& process, const std::string& folder);

/// Where the system's loader looks for a name when no run path or variable has led to it.
std::vector<std::string> files_of_the_system(const Process& process, const std::string& name);

/// The names of the variables that can hold a toolkit's root.
std::vector<std::string> toolkit_variables();

/// Where installers put toolkits.
std::vector<std::string> usual_roots(const Process& process, Folders& folders);

/// Where the packages of the Python in `program_folder` are, and those of `pip install --user`.
std::vector<std::string> python_roots(const Process& process, Folders& folders,
                                      const std::string& program_folder);
std::vector<std::string> user_python_roots(const Process& process, Folders& folders);

/// On a Jetson, what the real paths of JetPack's libraries start with. Elsewhere nothing.
std::vector<std::string> jetson_prefixes(const Process& process);

}  // namespace cublas_lazy
