#include "tools/cli/run/run_settings.hpp"

#include "src/auditor/protocol.hpp"
#include "tools/cli/program/find_program.hpp"

namespace cublas_lazy::cli {

std::string Setting::whole_value() const {
  const std::string before = is_list ? os::environment(name) : "";
  return before.empty() ? value : concat(value, path_list_separator, before);
}

std::vector<Setting> RunSettings::variables() const {
  if (!auditor_file.empty()) {
    return {
        {auditor::command_variable, own_command(), false},
        {auditor::stand_ins_variable, stand_ins, false},
        {auditor::tunables_variable, concat(auditor::tls_tunable, auditor::tls_room_of_run), true},
        {"LD_AUDIT", auditor_file, true}};
  }
  std::vector<Setting> all;
  if (!library_path.empty())
    all.push_back(
        {is_windows ? "PATH" : "LD_LIBRARY_PATH", join(library_path, path_list_separator), true});
  if (!python_path.empty()) {
    all.push_back({"PYTHONPATH", python_path, true});
    all.push_back({auditor::stand_ins_variable, stand_ins, false});
  }
  if (!preload.empty()) all.push_back({"LD_PRELOAD", join(preload, ":"), true});
  return all;
}

bool can_be_listed(const std::string& path) {
  return path.find_first_of(":;") == std::string::npos && with_tokens_replaced(path, "") == path;
}

}  // namespace cublas_lazy::cli
