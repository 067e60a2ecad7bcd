#include "loader/discover/discover.hpp"

#include <set>

#include "loader/base/path.hpp"
#include "loader/base/text.hpp"
#include "loader/discover/inspect.hpp"
#include "loader/discover/system_places.hpp"

namespace cublas_lazy {
namespace {

class Search {
 public:
  Search(const Process& process, Folders& folders, Facts& facts)
      : process_(process),
        facts_(facts),
        folders_(folders),
        inspector_(loaded_by_others(), folders) {}

  void run() {
    const std::vector<std::string>& path = facts_.settings.path;
    for (entry_ = 0; entry_ < path.size(); ++entry_) {
      if (path[entry_] == automatic_search) {
        add_loaded();
        for (const Place& place : automatic_places(process_, folders_)) {
          add_folder(place.folder, place.origin);
        }
      } else {
        add_entry(folders_.real_path(path[entry_]), path[entry_]);
      }
    }
    add_runtimes_of_named_libraries();
    note_loaded_outside_path();
    mark_complete_runtimes(facts_.candidates);
    mark_foreign_to_jetson();
  }

  /// Inspects again whatever a newly loaded library bears on.
  void refresh() {
    const std::vector<std::string>& path = facts_.settings.path;
    if (!has_foreign_library()) return;
    for (Candidate& candidate : facts_.candidates) {
      seen_.insert(candidate.path);
      const bool was_opened =
          candidate.library != nullptr || candidate.version_source == VersionSource::library;
      if (!was_opened && !candidate.defect) read(candidate);
    }
    entry_ =
        static_cast<size_t>(std::find(path.begin(), path.end(), automatic_search) - path.begin());
    if (entry_ < path.size()) add_loaded();
    note_loaded_outside_path();
    mark_complete_runtimes(facts_.candidates);
    mark_foreign_to_jetson();
  }

  /// Gives whether there was any to read.
  template <class IsWanted>
  bool read_unread(IsWanted is_wanted) {
    bool has_read = false;
    for (Candidate& candidate : facts_.candidates) {
      if (candidate.unread_as.empty() || !is_wanted(candidate)) continue;
      read(candidate);
      has_read = true;
    }
    mark_complete_runtimes(facts_.candidates);
    return has_read;
  }

 private:
  void read(Candidate& candidate) {
    Candidate fresh =
        inspector_.inspect(candidate.unread_as.empty() ? candidate.path : candidate.unread_as);
    fresh.origin = candidate.origin;
    fresh.entry = candidate.entry;
    fresh.is_foreign_to_jetson = candidate.is_foreign_to_jetson;
    candidate = std::move(fresh);
  }

  bool has_foreign_library() const {
    return std::any_of(process_.modules.begin(), process_.modules.end(),
                       [&](const os::Module& module) { return is_foreign(module); });
  }

  /// Whether it has the name of one of NVIDIA's libraries, and is there without our doing.
  bool is_loaded_by_others(const os::Module& module) const {
    const auto is_ours = [&](const Candidate& candidate) {
      return candidate.library != nullptr && !candidate.is_loaded &&
             (candidate.path == module.path || candidate.lt_path == module.path);
    };
    return !module.path.empty() && library_of_soname(module.soname) &&
           std::none_of(facts_.candidates.begin(), facts_.candidates.end(), is_ours);
  }

  /// What we chose to load says nothing about the candidates that we did not choose.
  std::vector<const os::Module*> loaded_by_others() const {
    std::vector<const os::Module*> modules;
    const os::Module* passes_on = own_stand_in_for_lt(process_);
    for (const os::Module& module : process_.modules) {
      if (is_loaded_by_others(module) && &module != passes_on) modules.push_back(&module);
    }
    return modules;
  }

  bool is_foreign(const os::Module& module) const {
    return is_loaded_by_others(module) && !is_stand_in(module);
  }

  void add_loaded() {
    for (const os::Module& module : process_.modules) {
      if (!is_foreign(module)) continue;
      if (library_of_soname(module.soname) != Library::lt) add_file(module.path, Origin::loaded);
      // The rest of a loaded library's install is what its owner will load next.
      add_root(install_root(parent_folder(module.path)), Origin::loaded);
    }
  }

  /// It cannot be chosen, but whoever gets another cuBLAS beside it must be warned.
  void note_loaded_outside_path() {
    const size_t searched = facts_.candidates.size();
    for (const os::Module& module : process_.modules) {
      if (is_foreign(module) && library_of_soname(module.soname) == Library::blas) {
        add_file(module.path, Origin::loaded);
      }
    }
    for (size_t index = searched; index < facts_.candidates.size(); ++index) {
      facts_.candidates[index].defect = {Cause::outside_path,
                                         "loaded in this process, but not in CUBLAS_LAZY_PATH"};
    }
  }

  void add_entry(const std::string& path, const std::string& as_typed) {
    const size_t files_before = files_met_;
    add_root(path, Origin::explicit_path);
    if (files_met_ != files_before) return;
    const std::optional<os::FileStatus> status = os::file_status(path);
    const bool is_file = status && !status->is_folder;
    if (is_file && library_of_soname(file_name(path)) == Library::lt) {
      add_folder(parent_folder(path), Origin::explicit_path);
    } else if (is_file) {
      add_file(is_absolute(as_typed) ? as_typed : path, Origin::explicit_path);
    }
    if (files_met_ == files_before) {
      facts_.empty_entries.push_back(concat("CUBLAS_LAZY_PATH: ", as_typed,
                                            status ? concat(" holds no ", file_stem(Library::blas),
                                                            " or ", file_stem(Library::runtime))
                                                   : " does not exist or cannot be reached"));
    }
  }

  /// A path that names only cuBLAS files still needs a runtime: their own, after all else.
  void add_runtimes_of_named_libraries() {
    std::set<std::string> roots;
    std::set<size_t> entries_with_runtime;
    for (const Candidate& candidate : facts_.candidates) {
      if (candidate.component == Component::runtime) entries_with_runtime.insert(candidate.entry);
    }
    for (const Candidate& candidate : facts_.candidates) {
      if (candidate.origin == Origin::explicit_path && !candidate.defect &&
          entries_with_runtime.count(candidate.entry) == 0) {
        roots.insert(install_root(parent_folder(candidate.path)));
      }
    }
    for (const std::string& root : roots) {
      for (const std::string& folder : folders_.library_folders(root)) {
        add_files(folder, Library::runtime, Origin::explicit_path);
      }
    }
  }

  void add_root(const std::string& root, Origin origin) {
    for (const std::string& folder : folders_.library_folders(root)) add_folder(folder, origin);
  }

  void add_folder(const std::string& folder, Origin origin) {
    if (folders_.is_met_again(folder)) {
      for (const Library library : {Library::blas, Library::runtime})
        files_met_ += folders_.library_files(folder, file_stem(library)).size();
      return;
    }
    add_files(folder, Library::blas, origin);
    add_files(folder, Library::runtime, origin);
  }

  void add_files(const std::string& folder, Library library, Origin origin) {
    for (const std::string& file : folders_.library_files(folder, file_stem(library))) {
      add_file(file, origin);
    }
  }

  void add_file(const std::string& path, Origin origin) {
    ++files_met_;
    if (!seen_.insert(folders_.real_path(path)).second) return;
    // Only reading shows what a library that is already loaded means for another.
    std::optional<Candidate> guess = trusts_names_ ? inspector_.guess(path) : std::nullopt;
    Candidate candidate = guess ? std::move(*guess) : inspector_.inspect(path);
    // The stand-ins are on the system loader's path by design.
    if (candidate.defect.cause == Cause::this_library && origin != Origin::explicit_path) return;
    if (candidate.component == Component::runtime && facts_.caller.keeps_own_runtime) return;
    candidate.origin = origin;
    candidate.entry = entry_;
    facts_.candidates.push_back(std::move(candidate));
  }

  void mark_foreign_to_jetson() {
    const std::vector<std::string> own = jetson_prefixes(process_);
    for (Candidate& candidate : facts_.candidates) {
      candidate.is_foreign_to_jetson =
          !own.empty() && std::none_of(own.begin(), own.end(), [&](const std::string& start) {
            return starts_with(candidate.path, start);
          });
    }
  }

  const Process& process_;
  Facts& facts_;
  Folders& folders_;
  Inspector inspector_;
  const bool trusts_names_ = !has_foreign_library();
  std::set<std::string> seen_;
  size_t entry_ = 0;
  size_t files_met_ = 0;
};

}  // namespace

void discover(const Process& process, Folders& folders, Facts& facts) {
  Search(process, folders, facts).run();
}

void discover(const Process& process, Facts& facts) {
  Folders folders;
  discover(process, folders, facts);
  read_every_candidate(process, folders, facts);
}

void rediscover_loaded(const Process& process, Folders& folders, Facts& facts) {
  Search(process, folders, facts).refresh();
}

Selection select_among_read(const Process& process, Folders& folders, Facts& facts) {
  Search search(process, folders, facts);
  for (;;) {
    Selection selection = select(facts);
    const auto could_win = [&](const Candidate& candidate) {
      const std::optional<size_t>& winner = selection.choice(candidate.component).candidate;
      return !winner || &facts.candidates[*winner] == &candidate;
    };
    if (!search.read_unread(could_win)) return selection;
  }
}

void read_every_candidate(const Process& process, Folders& folders, Facts& facts) {
  Search(process, folders, facts).read_unread([](const Candidate&) { return true; });
}

void mark_complete_runtimes(std::vector<Candidate>& candidates) {
  const auto install_of = [](const Candidate& candidate) {
    // The 10.x packages put cuBLAS in the system folder, away from its toolkit.
    const int major = candidate.version.major;
    return std::pair(major, major == 10 ? "" : install_root(parent_folder(candidate.path)));
  };
  std::set<std::pair<int, std::string>> installs;
  for (const Candidate& candidate : candidates) {
    if (candidate.component == Component::cublas && !candidate.defect) {
      installs.insert(install_of(candidate));
    }
  }
  for (Candidate& candidate : candidates) {
    candidate.is_complete =
        candidate.component == Component::runtime && installs.count(install_of(candidate)) > 0;
  }
}

}  // namespace cublas_lazy
