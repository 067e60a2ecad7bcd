#include "tools/cli/program/library_search.hpp"

#include <cctype>

#include "loader/base/path.hpp"
#include "loader/discover/system_places.hpp"

namespace cublas_lazy::cli {
namespace {

#ifdef __aarch64__
constexpr const char* platform_token = "aarch64";
#else
constexpr const char* platform_token = "x86_64";
#endif

/// glibc builds it from the folder of its own libraries: "lib64", or "lib/x86_64-linux-gnu".
std::string value_of_lib() {
  for (const os::Module& module : os::loaded_modules()) {
    if (module.soname != "libc.so.6") continue;
    const std::string folder = parent_folder(module.path);
    return folder.substr(folder.rfind("/lib") + 1);
  }
  return "lib64";
}

/// A program's own links are followed, and a library's are not.
std::string origin_of(const std::string& path) {
  return parent_folder(read_binary(path).interpreter.empty() ? path : os::real_path(path));
}

std::string from_working_folder(const std::string& path) {
  return is_absolute(path) ? path : join_path(os::real_path("."), path);
}

class LibrarySearch {
 public:
  LibrarySearch(const std::string& name, const Binary& program) : name_(name), program_(program) {}

  bool finds_in(const std::vector<std::string>& folders, const std::string& owner) {
    return std::any_of(folders.begin(), folders.end(), [&](const std::string& folder) {
      return takes(file_in(from_working_folder(with_tokens_replaced(folder, origin_of(owner)))));
    });
  }

  /// The loader passes over a file for another processor, and stops at a damaged one.
  bool takes(const std::string& path) {
    if (!os::file_status(path)) return false;
    const Binary& file = read_binary(path);
    const bool is_passed_over = file.defect.empty()
                                    ? file.machine != program_.machine && !program_.machine.empty()
                                    : starts_with(file.defect, "wrong architecture") ||
                                          ends_with(file.defect, "Permission denied");
    if (!is_passed_over) found = path;
    return !is_passed_over;
  }

  std::string found;

 private:
  /// Windows ignores the case of a name, wherever the file is read.
  std::string file_in(const std::string& folder) const {
    if (!program_.is_pe || is_windows) return join_path(folder, name_);
    for (const os::FolderEntry& entry : os::list_folder(folder)) {
      if (equal_ignoring_case(entry.name, name_)) return join_path(folder, entry.name);
    }
    return {};
  }

  const std::string& name_;
  const Binary& program_;
};

}  // namespace

std::string with_tokens_replaced(std::string_view path, const std::string& origin) {
  std::string replaced;
  const auto takes = [&](std::string_view token) {
    std::string_view rest = path;
    if (consume(path, concat("${", token, "}"))) return true;
    if (!consume(rest, concat("$", token)) ||
        (!rest.empty() &&
         (std::isalnum(static_cast<unsigned char>(rest[0])) != 0 || rest[0] == '_')))
      return false;
    path = rest;
    return true;
  };
  while (!path.empty()) {
    if (path[0] == '$' && takes("ORIGIN")) {
      replaced += origin;
    } else if (path[0] == '$' && takes("LIB")) {
      replaced += value_of_lib();
    } else if (path[0] == '$' && takes("PLATFORM")) {
      replaced += platform_token;
    } else {
      replaced += path[0];
      path.remove_prefix(1);
    }
  }
  return replaced;
}

Located find_library(const std::string& name, const std::vector<std::string>& askers,
                     const std::string& program, const Process& process) {
  const Binary& first = read_binary(program);
  const Binary& asker = read_binary(askers[0]);
  LibrarySearch search(name, first);
  if (name.find_first_of(slashes) != std::string::npos) {
    search.takes(from_working_folder(with_tokens_replaced(name, origin_of(asker.path))));
    return {search.found, true};
  }
  std::vector<std::string> owners = askers;
  owners.push_back(program);
  for (const std::string& owner : owners) {
    const std::vector<std::string> beside{"$ORIGIN"};
    if (asker.runpath.empty() &&
        search.finds_in(first.is_pe ? beside : read_binary(owner).rpath, owner))
      return {search.found, true};
  }
  // The files of another system have only what is beside them.
  if (first.is_pe != is_windows) return {};
  if (search.finds_in(is_windows ? absolute_entries(process, "PATH")
                                 : folders_in(process.environment("LD_LIBRARY_PATH"), ":;"),
                      program) ||
      search.finds_in(asker.runpath, asker.path) || asker.skips_default_folders)
    return {search.found};
  for (const std::string& path : files_of_the_system(process, name)) {
    if (search.takes(path)) break;
  }
  return {search.found};
}

}  // namespace cublas_lazy::cli
