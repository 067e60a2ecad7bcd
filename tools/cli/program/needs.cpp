#include "tools/cli/program/needs.hpp"

#include "loader/base/path.hpp"
#include "loader/discover/system_places.hpp"
#include "tools/cli/program/names_in_code.hpp"

namespace cublas_lazy::cli {
namespace {

using Kind = KnownLibrary::Kind;

Library library_of_function(std::string_view name) {
  return starts_with(name, "cublasLt") ? Library::lt
         : starts_with(name, "cublas") ? Library::blas
                                       : Library::runtime;
}

Use use_of(Via via, const std::string& name, const std::string& user, const KnownLibrary& known) {
  Use use{via, name, user, known.library, {}, {}};
  use.set_major(known.major);
  return use;
}

Use use_of_archive(const Binary& file, const Note::Contents& note) {
  const auto cublas = static_cast<int>(note.cublas_headers % 1'000'000);
  return {Via::archive,
          concat("cublas_lazy ", note.library_version),
          file.path,
          Library::blas,
          {cublas / 10000, cublas / 100 % 100, cublas % 100},
          from_cuda_number(static_cast<int>(note.runtime_headers % 1'000'000)),
          note.role == Role::cublas_alone};
}

/// A file that was pointed at a renamed copy still has the old name, as that of its symbols'
/// version.
bool is_version_node(const Binary& file, const std::string& name) {
  return std::any_of(file.needed.begin(), file.needed.end(), [&](const std::string& needed) {
    const std::optional<KnownLibrary> known = covered_library(needed);
    return known && name == soname_of(known->library, known->major);
  });
}

class Collector {
 public:
  Collector(const Dependencies& dependencies, const Process& process)
      : dependencies_(dependencies), process_(process) {}

  Needs collect(bool searches_code) && {
    for (const Dependency& dependency : dependencies_.all()) add_dependency(dependency);
    for (const Binary& file : dependencies_.files()) {
      if (is_supplied(file)) continue;
      if (!file.defect.empty()) {
        needs_.warnings.push_back(concat(file.path, " was not read: ", file.defect));
        needs_.damaged.push_back(concat(file.path, " cannot be loaded: ", file.defect));
      }
      if (file.note) needs_.uses.push_back(use_of_archive(file, *file.note));
      for (const std::string& function : file.cuda_imports) add_import(file, function);
      warn_of_leftover_runtime(file);
      warn_of_odds(file);
    }
    for (const Binary& file : dependencies_.files()) {
      if (searches_code) add_names_in_code(file);
    }
    return std::move(needs_);
  }

 private:
  /// What cuBLAS needs of its own Lt is no need of the program's.
  bool is_supplied(const Binary& file) const {
    return std::any_of(dependencies_.all().begin(), dependencies_.all().end(),
                       [&](const Dependency& one) {
                         return one.found.path == file.path && covered_library(one.name);
                       });
  }

  void add_dependency(const Dependency& dependency) {
    const auto& files = dependencies_.files();
    const auto first_user = std::find_if(files.begin(), files.end(), [&](const Binary& file) {
      return contains(file.needed, dependency.name) && !is_supplied(file);
    });
    if (first_user == files.end()) return;
    const std::string& user = first_user->path;
    const std::optional<KnownLibrary> known = known_library(file_name(dependency.name));
    if (known && (known->kind == Kind::covered || known->kind == Kind::ours)) {
      const Via via = known->kind == Kind::ours ? Via::shared_library : Via::linked;
      needs_.uses.push_back(use_of(via, dependency.name, user, *known));
      if (via == Via::shared_library) warn_of_odds(read_binary(dependency.found.path));
    } else if (known) {
      needs_.not_covered.push_back(concat(known->title, " (", dependency.name, ")"));
    }
    // The DLLs of Windows itself are not files, or are not on this machine.
    const bool must_be_found =
        known ? known->kind != Kind::covered : !dependencies_.files()[0].is_pe;
    if (must_be_found && dependency.found.path.empty()) needs_.not_found.push_back(dependency.name);
  }

  /// From a library that the file itself names, or else from one that came with another file.
  void add_import(const Binary& file, const std::string& function) {
    Use* source = nullptr;
    for (Use& use : needs_.uses) {
      const bool has_it = use.via == Via::shared_library ||
                          (use.via == Via::linked && use.library == library_of_function(function));
      const bool is_better = source == nullptr || (contains(file.needed, use.name) &&
                                                   !contains(file.needed, source->name));
      if (has_it && is_better) source = &use;
    }
    if (source != nullptr) {
      source->functions.insert(function);
    } else if (find_function(function) && unsupplied_.insert(file.path).second) {
      needs_.warnings.push_back(
          concat(file.path, " imports ", function,
                 " from no library that it needs; whoever loads it must supply CUDA"));
    }
  }

  void warn_of_leftover_runtime(const Binary& file) {
    const auto is = [](const std::string& name, Kind kind, Library library) {
      const std::optional<KnownLibrary> known = known_library(name);
      return known && known->kind == kind && known->library == library;
    };
    const bool has_our_runtime =
        (file.note && file.note->role == Role::cublas_and_runtime) ||
        std::any_of(file.needed.begin(), file.needed.end(),
                    [&](const auto& name) { return is(name, Kind::ours, Library::blas); });
    for (const std::string& name : file.needed) {
      if (!has_our_runtime || !is(name, Kind::covered, Library::runtime)) continue;
      needs_.warnings.push_back(
          concat("a leftover -lcudart ties ", file.path, " to ", name,
                 ", though it is linked with cublas_lazy; link it without that flag"));
    }
  }

  void warn_of_odds(const Binary& file) {
    if (!file.note) return;
    if (!first_copy_) {
      first_copy_ = {file.path, *file.note};
    } else if (const auto& [path, note] = *first_copy_; are_at_odds(note, *file.note)) {
      needs_.warnings.push_back(describe_odds(path, note, file.path, *file.note));
    }
  }

  void add_names_in_code(const Binary& file) {
    if (file.note || is_supplied(file) || known_library(file_name(file.path))) return;
    if (&file != dependencies_.files().data() &&
        belongs_to_system(process_, parent_folder(file.path)))
      return;
    for (const std::string& name : libraries_named_in(file.path)) {
      const std::optional<KnownLibrary> known = covered_library(name);
      if (!known) needs_.opens_driver = true;
      const bool is_new = std::none_of(needs_.uses.begin(), needs_.uses.end(), [&](const Use& use) {
        return equal_ignoring_case(use.name, name);
      });
      if (known && is_new && ends_with(name, ".dll") == file.is_pe && !is_version_node(file, name))
        needs_.uses.push_back(use_of(Via::named_in_code, name, file.path, *known));
    }
  }

  const Dependencies& dependencies_;
  const Process& process_;
  Needs needs_;
  std::set<std::string> unsupplied_;
  std::optional<std::pair<std::string, Note::Contents>> first_copy_;
};

}  // namespace

std::string_view name_of(Via via) {
  switch (via) {
    case Via::linked: return "linked";
    case Via::named_in_code: return "named_in_code";
    case Via::shared_library: return "shared_library";
    case Via::archive: break;
  }
  return "archive";
}

void Use::set_major(int number) {
  // The release archive's stand-ins are built with these.
  constexpr std::pair<Version, Version> newest[] = {
      {{11, 11, 3}, {11, 8}}, {{12, 9, 1}, {12, 9}}, {{13, 11, 0}, {13, 5}}};
  cublas_headers = runtime_headers = {number};
  for (const auto& [cublas, runtime] : newest) {
    if (runtime.major == number)
      std::tie(cublas_headers, runtime_headers) = std::pair(cublas, runtime);
  }
}

std::set<std::string> Needs::imported(Component component, int major) const {
  std::set<std::string> functions;
  for (const Use& use : uses) {
    if (use.via == Via::linked && use.component() == component && use.major() == major)
      functions.insert(use.functions.begin(), use.functions.end());
  }
  return functions;
}

bool Needs::links(Library library, int major) const {
  return std::any_of(uses.begin(), uses.end(), [&](const Use& use) {
    return use.via == Via::linked && use.library == library && use.major() == major;
  });
}

Needs needs_of(const Dependencies& dependencies, const Process& process, bool searches_code) {
  return Collector(dependencies, process).collect(searches_code);
}

}  // namespace cublas_lazy::cli
