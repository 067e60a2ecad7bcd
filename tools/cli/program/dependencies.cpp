#include "tools/cli/program/dependencies.hpp"

#include <stdexcept>

#include "loader/base/path.hpp"

namespace cublas_lazy::cli {
namespace {

std::string with_origin(std::string_view folder, const std::string& origin) {
  const bool is_relative = consume(folder, "$ORIGIN") || consume(folder, "${ORIGIN}");
  return concat(is_relative ? origin : "", folder);
}

/// Windows ignores the case of a name, wherever the file is read.
std::string file_in(const std::string& folder, const std::string& name, bool is_pe) {
  if (!is_pe || is_windows) return join_path(folder, name);
  for (const os::FolderEntry& entry : os::list_folder(folder)) {
    if (equal_ignoring_case(entry.name, name)) return join_path(folder, entry.name);
  }
  return {};
}

}  // namespace

Dependencies::Dependencies(const std::string& program, const Process& process)
    : files_{read_binary(os::real_path(program))}, parents_{0} {
  if (files_[0].is_pe == is_windows) {
    library_path_ = absolute_entries(process, is_windows ? "PATH" : "LD_LIBRARY_PATH");
    system_folders_ =
        system_folders({[](const char*) { return std::string(); }, {}, false, process.system_root});
  }
  for (size_t file = 0; file < files_.size(); ++file) {
    const std::vector<std::string> needed = files_[file].needed;
    for (const std::string& name : needed) follow(file, name);
  }
}

void Dependencies::follow(size_t file, const std::string& name) {
  const auto is_same = [&](const Dependency& other) {
    return files_[0].is_pe ? equal_ignoring_case(other.name, name) : other.name == name;
  };
  if (std::any_of(all_.begin(), all_.end(), is_same)) return;
  if (all_.size() == most_files)
    throw std::runtime_error(concat(files_[0].path, " needs more than ", most_files, " libraries"));
  all_.push_back({name, file, locate_for(file, name)});
  const std::optional<KnownLibrary> known = known_library(file_name(name));
  if (all_.back().found.path.empty() || (known && known->kind != KnownLibrary::Kind::not_covered))
    return;
  files_.push_back(read_binary(all_.back().found.path));
  parents_.push_back(file);
}

std::string Dependencies::first_fit(const std::vector<std::string>& folders, size_t file,
                                    const std::string& name) const {
  for (const std::string& folder : folders) {
    std::string path =
        file_in(with_origin(folder, parent_folder(files_[file].path)), name, files_[0].is_pe);
    if (!os::file_status(path)) continue;
    // The loader passes over a file for another processor, and stops at a damaged one.
    const Binary binary = read_binary(path);
    const bool is_foreign = binary.defect.empty()
                                ? binary.machine != files_[0].machine && !files_[0].machine.empty()
                                : starts_with(binary.defect, "wrong architecture");
    if (!is_foreign) return path;
  }
  return {};
}

Located Dependencies::locate_for(size_t file, const std::string& name) const {
  if (name.find('/') != std::string::npos) return {os::file_status(name) ? name : "", true};
  for (size_t link = file; files_[file].runpath.empty(); link = parents_[link]) {
    const std::vector<std::string> beside{"$ORIGIN"};
    std::string path = first_fit(files_[0].is_pe ? beside : files_[link].rpath, link, name);
    if (!path.empty()) return {std::move(path), true};
    if (link == 0) break;
  }
  for (const std::vector<std::string>* folders :
       {&library_path_, &files_[file].runpath, &system_folders_}) {
    if (std::string path = first_fit(*folders, file, name); !path.empty())
      return {std::move(path), false};
  }
  return {};
}

Located Dependencies::locate(const std::string& name) const {
  for (const Dependency& dependency : all_) {
    if (dependency.name == name) return dependency.found;
  }
  return locate_for(0, name);
}

}  // namespace cublas_lazy::cli
