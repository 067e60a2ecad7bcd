#include "tools/cli/config/toolkit_major.hpp"

#include "loader/base/path.hpp"
#include "loader/os/os.hpp"
#include "tools/cli/common/exit_code.hpp"
#include "tools/cli/doctor/compiler_tools.hpp"

namespace cublas_lazy::cli {
namespace {

int major_of_headers_in(const std::string& root) {
  constexpr std::string_view definition = "#define CUDART_VERSION";
  const os::File file(join_path(root, "include/cuda_runtime_api.h"));
  std::string text(std::min<uint64_t>(file.size(), 64 << 10), '\0');
  const size_t at =
      file.read(0, text.data(), text.size()) ? text.find(definition) : std::string::npos;
  return at == std::string::npos ? 0 : std::atoi(&text[at + definition.size()]) / 1000;
}

}  // namespace

ToolkitMajor toolkit_major() {
  std::vector<ToolkitMajor> found;
  for (const char* variable : {"CUDAToolkit_ROOT", "CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"}) {
    const std::string root = os::environment(variable);
    if (const int major = root.empty() ? 0 : major_of_headers_in(root))
      found.push_back({major, variable});
  }
  for (const Tool& tool : find_compiler_tools()) {
    if (tool.name == "nvcc" && tool.version) found.push_back({tool.version->major, tool.path});
  }
  for (const ToolkitMajor& other : found) {
    if (other.major != found[0].major) {
      throw UsageError(concat(found[0].source, " is of CUDA ", found[0].major, " and ",
                              other.source, " of ", other.major,
                              "; name the major of your headers with --cuda"));
    }
  }
  if (!found.empty()) return found[0];
  for (const char* root : {"/usr/local/cuda", "/opt/cuda", "/usr"}) {
    if (const int major = major_of_headers_in(root)) return {major, join_path(root, "include")};
  }
  return {};
}

}  // namespace cublas_lazy::cli
