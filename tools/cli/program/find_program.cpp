#include "tools/cli/program/find_program.hpp"

#include "loader/base/path.hpp"
#include "tools/cli/common/exit_code.hpp"
#include "tools/cli/common/system.hpp"

namespace cublas_lazy::cli {

std::string find_program(const std::string& name) {
  if (name.find_first_of(slashes) != std::string::npos) {
    // The last part is kept, since a virtual environment's Python is a link that leads out of it.
    return join_path(os::real_path(parent_folder(name)), file_name(name));
  }
  for (const std::string& folder : absolute_entries(Process::current(), "PATH")) {
    if (std::string path = program_in(folder, name); !path.empty()) return path;
  }
  return os::real_path(name);
}

Dependencies read_program(const std::string& name, const Process& process) {
  Dependencies dependencies(os::file_status(name) ? name : find_program(name), process);
  const std::string& defect = dependencies.files()[0].defect;
  if (!defect.empty()) throw UsageError(concat(name, ": ", defect));
  return dependencies;
}

std::string stand_in_folder(const std::string& given) {
  if (!given.empty()) return os::real_path(given);
  const std::string own_folder = parent_folder(os::real_path(os::loaded_modules()[0].path));
  const auto under = [&](const char* libraries) {
    return os::real_path(join_path(own_folder, concat(libraries, "/cublas_lazy/stand-ins")));
  };
  // A build folder has "lib", whatever an install would have.
  const std::string installed = under(CUBLAS_LAZY_BIN_TO_LIB);
  return os::file_status(installed) ? installed : under("../lib");
}

}  // namespace cublas_lazy::cli
