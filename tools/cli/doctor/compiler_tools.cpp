#include "tools/cli/doctor/compiler_tools.hpp"

#include "loader/discover/places.hpp"
#include "tools/cli/common/system.hpp"

namespace cublas_lazy::cli {
namespace {

/// From a line such as "Cuda compilation tools, release 12.4, V12.4.131".
std::optional<Version> release_in(std::string_view output) {
  constexpr std::string_view marker = "release ";
  const size_t at = output.find(marker);
  if (at == std::string_view::npos) return std::nullopt;
  output.remove_prefix(at + marker.size());
  const std::optional<ParsedVersion> parsed =
      parse_version(output.substr(0, output.find_first_not_of("0123456789.")));
  return parsed ? std::optional(parsed->version.truncated(2)) : std::nullopt;
}

}  // namespace

std::vector<Tool> find_compiler_tools() {
  const std::vector<std::string> folders = absolute_entries(Process::current(), "PATH");
  std::vector<Tool> tools;
  for (const char* name : {"nvcc", "ptxas"}) {
    for (const std::string& folder : folders) {
      const std::string path = program_in(folder, name);
      if (path.empty()) continue;
      tools.push_back({name, path, release_in(version_output(path))});
      break;
    }
  }
  return tools;
}

}  // namespace cublas_lazy::cli
