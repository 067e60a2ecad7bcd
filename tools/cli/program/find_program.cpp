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

std::string file_to_check(const std::string& name) {
  std::string path =
      find_program(os::file_status(name) && file_name(name) == name ? "./" + name : name);
  const std::string& defect = read_binary(path).defect;
  if (!defect.empty()) throw UsageError(concat(name, ": ", defect));
  return path;
}

const std::string& own_command() {
  static const std::string path = os::real_path(os::loaded_modules()[0].path);
  return path;
}

std::string installed_file(const std::string& name) {
  const auto under = [&](const char* libraries) {
    return os::real_path(
        join_path(parent_folder(own_command()), concat(libraries, "/cublas_lazy/", name)));
  };
  // A build folder has "lib", whatever an install would have.
  const std::string installed = under(CUBLAS_LAZY_BIN_TO_LIB);
  return os::file_status(installed) ? installed : under("../lib");
}

std::string stand_in_folder(const std::string& given) {
  return given.empty() ? installed_file("stand-ins") : os::real_path(given);
}

}  // namespace cublas_lazy::cli
