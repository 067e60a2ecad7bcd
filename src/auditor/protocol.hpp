// What the auditor, or the hook in Python, and the command say to each other. Those only watch the
// system's loader; the command decides, in a process of its own, since that means opening the
// driver.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "loader/base/text.hpp"

namespace cublas_lazy::auditor {

// `run` sets these.
constexpr const char* command_variable = "CUBLAS_LAZY_RUN_COMMAND";
constexpr const char* stand_ins_variable = "CUBLAS_LAZY_RUN_STAND_INS";

/// `run` adds 4 KiB to glibc's 512 bytes, which spares nearly every program a restart. The odd
/// number tells that setting from a user's.
constexpr const char* tunables_variable = "GLIBC_TUNABLES";
constexpr const char* tls_tunable = "glibc.rtld.optional_static_tls=";
constexpr size_t tls_room_of_run = 4607;

/// The command's first argument. The second is an event, and the others are fields.
constexpr const char* subcommand = "answer-auditor";

constexpr unsigned most_seconds_for_an_answer = 120;

/// How every copy of the auditor ends in LD_AUDIT.
constexpr std::string_view file_ending = "/cublas_lazy/auditor.so";

namespace event {
constexpr const char* sought = "sought";  ///< The loader is about to look for a library.
constexpr const char* mapped = "mapped";
constexpr const char* cannot_serve = "cannot-serve";  ///< The answer's fields are variables.
constexpr const char* report = "report";
}  // namespace event

namespace field {
constexpr const char* pid = "pid";
constexpr const char* program = "program";
constexpr const char* started_as = "started-as";
constexpr const char* stand_ins = "stand-ins";
constexpr const char* name = "name";
constexpr const char* asker = "asker";
constexpr const char* loaded = "loaded";
constexpr const char* is_required = "is-required";
/// On Windows, one that the program has added to the loader's search.
constexpr const char* dll_folder = "dll-folder";
/// In an answer, the file to load in place of the loader's own. For `mapped`, what was loaded.
constexpr const char* path = "path";
constexpr const char* is_loaded = "is-loaded";
constexpr const char* is_driver = "is-driver";
constexpr const char* problem = "problem";
constexpr const char* report = "report";
/// Every later question repeats all values of this.
constexpr const char* memo = "memo";
/// If an answer has one, `mapped` is asked with it.
constexpr const char* remark = "remark";
}  // namespace field

/// Each is written as "key=value". A key may have several values, which keep their order.
class Fields {
 public:
  void add(const std::string& key, std::string value) { all_.emplace(key, std::move(value)); }

  void read(std::string_view word) {
    const size_t equals = word.find('=');
    if (equals != std::string_view::npos)
      add(std::string(word.substr(0, equals)), std::string(word.substr(equals + 1)));
  }

  std::vector<std::string> words() const {
    std::vector<std::string> words;
    for (const auto& [key, value] : all_) words.emplace_back(key).append("=").append(value);
    return words;
  }

  bool has(const std::string& key) const { return all_.count(key) > 0; }

  std::vector<std::string> all(const std::string& key) const {
    std::vector<std::string> values;
    for (auto [next, end] = all_.equal_range(key); next != end; ++next)
      values.push_back(next->second);
    return values;
  }

  std::string operator[](const std::string& key) const { return has(key) ? all(key)[0] : ""; }

 private:
  std::multimap<std::string, std::string> all_;
};

/// LD_AUDIT's value, with other people's auditors alone.
inline std::string without_our_auditor(std::string_view list) {
  std::string others;
  while (!list.empty()) {
    const std::string_view entry = list.substr(0, list.find(':'));
    list.remove_prefix(std::min(entry.size() + 1, list.size()));
    if (!entry.empty() && !ends_with(entry, file_ending))
      others += concat(others.empty() ? "" : ":", entry);
  }
  return others;
}

}  // namespace cublas_lazy::auditor
