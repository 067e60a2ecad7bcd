#include "loader/os/windows/imports.hpp"

#include <set>

#include "loader/base/path.hpp"
#include "loader/os/os.hpp"
#include "loader/os/read_library.hpp"
#include "loader/os/windows/win32.hpp"

namespace cublas_lazy::os {
namespace {

constexpr size_t most_files_followed = 64;

/// Such a name is no file. The loader maps it to one of the system's DLLs.
bool is_api_set(std::string_view name) {
  return name_starts_with(name, "api-ms-") || name_starts_with(name, "ext-ms-");
}

template <class HasFunction>
std::string missing_function(const LibraryFile& importer, std::string_view library,
                             HasFunction has_function) {
  for (const Import& import : importer.imports) {
    if (import.library == library && !has_function(import.function)) {
      return concat(import.function, ", which is not in ");
    }
  }
  return {};
}

class ImportWalk {
 public:
  ImportWalk(const std::string& path, Scrutiny scrutiny)
      : scrutiny_(scrutiny),
        folder_(parent_folder(path)),
        modules_(loaded_modules()),
        files_{path} {}

  std::string first_unmet() {
    for (size_t index = 0; index < std::min(files_.size(), most_files_followed); ++index) {
      const std::string path = files_[index];
      const LibraryFile file = read_library(path);
      if (!file.defect.empty()) return concat(file_name(path), " is unusable: ", file.defect);
      for (const std::string_view name : file.needed) {
        const std::string unmet =
            is_api_set(name) ? check_api_set(file, name) : check_file(file, name);
        if (!unmet.empty()) return concat(file_name(path), " needs ", unmet);
      }
    }
    return {};
  }

 private:
  /// In the order of the flags that open_library gives.
  std::string locate(std::string_view name) const {
    for (const Module& module : modules_) {
      if (is_same_name(module.soname, name)) return module.path;
    }
    for (const std::string& folder :
         {folder_, parent_folder(modules_.at(0).path), join_path(system_root(), "System32")}) {
      if (std::string path = join_path(folder, name); file_status(path)) return path;
    }
    return {};
  }

  std::string check_file(const LibraryFile& importer, std::string_view name) {
    const std::string path = locate(name);
    const bool is_beside =
        is_same_name(parent_folder(path), folder_) && !is_named(folder_, "System32");
    if (scrutiny_ == Scrutiny::own_folder && !is_beside) return {};
    if (path.empty())
      return concat(name, ", which is neither beside it nor in the system's folder");
    const LibraryFile file = read_library(path);
    if (!file.defect.empty()) return concat(path, ", which is unusable: ", file.defect);
    if (is_beside && !contains(files_, path)) files_.push_back(path);
    const std::set<std::string_view> exports(file.exports.begin(), file.exports.end());
    const std::string missing = missing_function(
        importer, name, [&](std::string_view function) { return exports.count(function) > 0; });
    return missing.empty() ? "" : missing + path;
  }

  std::string check_api_set(const LibraryFile& importer, std::string_view name) const {
    if (scrutiny_ == Scrutiny::own_folder) return {};
    const auto close = [](void* library) { close_library(library); };
    const std::unique_ptr<void, decltype(close)> library(
        LoadLibraryExW(to_wide(name).c_str(), nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32), close);
    if (!library) return concat(name, ", which this version of Windows lacks");
    const std::string missing = missing_function(importer, name, [&](std::string_view function) {
      return find_symbol(library.get(), std::string(function).c_str()) != nullptr;
    });
    return missing.empty() ? "" : concat(missing, "this version of Windows");
  }

  Scrutiny scrutiny_;
  std::string folder_;
  std::vector<Module> modules_;
  std::vector<std::string> files_;
};

}  // namespace

std::string unmet_import(const std::string& path, Scrutiny scrutiny) {
  return ImportWalk(path, scrutiny).first_unmet();
}

}  // namespace cublas_lazy::os
