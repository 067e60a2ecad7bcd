#include "loader/discover/inspect.hpp"

#include "loader/base/own_names.hpp"
#include "loader/base/path.hpp"
#include "loader/base/text.hpp"
#include "loader/os/read_library.hpp"

namespace cublas_lazy {
namespace {

FunctionSet known_exports(const LibraryFile& file, Library library) {
  FunctionSet exports;
  for (const std::string_view name : file.exports) {
    const std::optional<FunctionId> id = find_function(name);
    if (id && function(*id).library == library) exports.set(*id);
  }
  return exports;
}

/// The oldest release, not before `floor` and within its major, that has all of `exports`.
Version oldest_with(const FunctionSet& exports, Version floor) {
  for (FunctionId id = 0; id < function_count(); ++id) {
    const Version& since = function(id).since;
    if (exports[id] && since.major == floor.major) floor = std::max(floor, since);
  }
  return floor;
}

/// The runtime's third number counts builds, and the library never reports it.
Version as_reported(const Version& version, Library library) {
  return version.truncated(library == Library::runtime ? 2 : 3);
}

/// Windows binds an import to a file of that name, whatever the file calls itself.
bool can_stand_for(std::string_view needed, std::string_view path) {
  return !is_windows || is_named(path, needed);
}

/// A wheel builder renames a DLL without changing the name inside it.
bool is_same_soname(std::string_view left, std::string_view right) {
  if (!is_windows) return left == right;
  const std::optional<ParsedVersion> a = version_in_name(left);
  const std::optional<ParsedVersion> b = version_in_name(right);
  return library_of_soname(left) == library_of_soname(right) && a && b && a->version == b->version;
}

}  // namespace

bool is_same_file(const std::string& left, const std::string& right) {
  if (left == right) return true;
  const std::optional<os::FileStatus> a = os::file_status(left);
  const std::optional<os::FileStatus> b = os::file_status(right);
  return a && b && a->id == b->id;
}

const Function* proof_of_older_cublas(const FunctionSet& exports, const Version& lt) {
  Version newest_present;
  const Function* oldest_absent = nullptr;
  for (FunctionId id = 0; id < function_count(); ++id) {
    const Function& entry = function(id);
    if (entry.library != Library::blas) continue;
    if (exports[id]) {
      newest_present = std::max(newest_present, entry.since);
    } else if (oldest_absent == nullptr || entry.since < oldest_absent->since) {
      oldest_absent = &entry;
    }
  }
  // A library with gaps is no release that we know, and its gaps prove nothing.
  const bool is_whole_release = oldest_absent != nullptr && newest_present < oldest_absent->since;
  return is_whole_release && oldest_absent->since <= lt ? oldest_absent : nullptr;
}

void mark_as_stub(Candidate& candidate) {
  candidate.version_source = VersionSource::unknown;
  candidate.defect = {Cause::stub, "it is a stub, made for linking and unable to compute"};
}

Candidate Inspector::inspect(const std::string& path, const BoundLt* bound_lt) {
  Candidate candidate;
  candidate.path = folders_.real_path(path);
  const bool is_named_runtime = name_starts_with(file_name(path), file_stem(Library::runtime));
  candidate.component = is_named_runtime ? Component::runtime : Component::cublas;

  const LibraryFile file = read_library(candidate.path);
  candidate.defect = identify(file, candidate);
  if (candidate.defect) return candidate;

  const Library library =
      candidate.component == Component::cublas ? Library::blas : Library::runtime;
  candidate.exports = known_exports(file, library);
  // Before 11 a soname has the minor too: every runtime's, and that of a cuBLAS from before Lt.
  const bool is_dated_by_soname =
      candidate.version.major < 11 && version_in_name(file.soname)->parts > 1;
  const Release release = is_dated_by_soname
                              ? Release{candidate.version, VersionSource::file_name}
                              : release_of(candidate.path, file, library, candidate.version.major);
  candidate.version = release.version;
  candidate.version_source = release.source;
  candidate.is_loaded = std::any_of(loaded_.begin(), loaded_.end(), [&](const os::Module* module) {
    return is_same_soname(module->soname, file.soname) &&
           is_same_file(module->path, candidate.path);
  });
  if (library == Library::runtime || is_dated_by_soname) return candidate;

  const auto lt = std::find_if(file.needed.begin(), file.needed.end(), [](std::string_view name) {
    return library_of_soname(name) == Library::lt;
  });
  if (lt == file.needed.end()) {
    mark_as_stub(candidate);
  } else if (bound_lt == nullptr) {
    candidate.defect = pair_with_lt(path, *lt, candidate);
  } else {
    candidate.defect = try_lt(bound_lt->path, *lt, bound_lt->may_be_its_own, candidate);
  }
  return candidate;
}

Candidate Inspector::take_on_trust(const std::string& path, Library library, int major) {
  Candidate candidate;
  candidate.component = component_of(library);
  candidate.path = folders_.real_path(path);
  if (library == Library::lt) candidate.lt_path = candidate.path;
  const LibraryFile file = read_library(candidate.path);
  if (!file.defect.empty()) {
    candidate.defect = {Cause::bad_file, file.defect};
    return candidate;
  }
  const Release release = release_of(candidate.path, file, library, major);
  candidate.version = release.version;
  candidate.version_source = release.source;
  candidate.exports = known_exports(file, library);
  return candidate;
}

std::optional<Candidate> Inspector::guess(const std::string& path) {
  Candidate candidate;
  candidate.path = folders_.real_path(path);
  candidate.unread_as = path;
  const std::optional<Library> library = library_of_soname(file_name(candidate.path));
  const std::optional<ParsedVersion> named = version_in_name(file_name(candidate.path));
  if (!library || library == Library::lt || !named || named->version.major < 11)
    return std::nullopt;
  const std::optional<Release> release =
      release_in_names(candidate.path, *library, named->version.major);
  if (!release) return std::nullopt;
  candidate.component = component_of(*library);
  candidate.version = release->version;
  candidate.version_source = release->source;
  return candidate;
}

Objection Inspector::identify(const LibraryFile& file, Candidate& candidate) const {
  if (!file.defect.empty()) return {Cause::bad_file, file.defect};
  if (file.has_export("cublas_lazy_version") ||
      std::any_of(file.needed.begin(), file.needed.end(), is_stand_in_core)) {
    return {Cause::this_library, "it is cublas_lazy itself, not NVIDIA's library"};
  }
  const std::optional<Library> library = library_of_soname(file.soname);
  const std::optional<ParsedVersion> soname = version_in_name(file.soname);
  if (!library || library == Library::lt || !soname) {
    return {Cause::bad_file,
            concat("it is not ", file_stem(Library::blas), " or ", file_stem(Library::runtime),
                   ": its ", is_windows ? "own name" : "soname", " is ", quote(file.soname))};
  }
  candidate.component = component_of(*library);
  candidate.version = soname->version;
  return {};
}

Inspector::Release Inspector::release_of(const std::string& path, const LibraryFile& file,
                                         Library library, int major) {
  const std::optional<ParsedVersion> stated = parse_version(file.stated_version);
  if (stated && stated->parts == 3 && stated->version.major == major) {
    return {as_reported(stated->version, library), VersionSource::version_resource};
  }
  if (const std::optional<Release> named = release_in_names(path, library, major)) return *named;
  return {oldest_with(known_exports(file, library), {major}), VersionSource::exports};
}

std::optional<Inspector::Release> Inspector::release_in_names(const std::string& path,
                                                              Library library, int major) {
  // A name of another major, or a shorter one, tells nothing: the file may have been renamed.
  const std::optional<ParsedVersion> named = version_in_name(file_name(path));
  if (named && named->parts == 3 && named->version.major == major) {
    return Release{as_reported(named->version, library), VersionSource::file_name};
  }
  const std::optional<Version> wheel = wheel_version(path, library, major);
  if (!wheel) return std::nullopt;
  return Release{as_reported(*wheel, library), VersionSource::wheel_metadata};
}

std::optional<Version> Inspector::wheel_version(const std::string& path, Library library,
                                                int major) {
  const std::string nvidia = install_root(parent_folder(path));
  if (!is_named(nvidia, "nvidia")) return std::nullopt;
  const std::string package =
      concat(library == Library::runtime ? "nvidia_cuda_runtime" : "nvidia_cublas",
             major < 13 ? concat("_cu", major) : "", "-");
  const std::vector<std::string> found =
      folders_.glob(parent_folder(nvidia), concat(package, major, ".*.dist-info"));
  // A leftover from an earlier install leaves it open which one is meant.
  if (found.size() != 1) return std::nullopt;
  std::string_view number = file_name(found[0]).substr(package.size());
  number = number.substr(0, number.find_first_not_of("0123456789.") - 1);
  const std::optional<ParsedVersion> parsed = parse_version(number);
  return parsed ? std::optional(parsed->version) : std::nullopt;
}

Objection Inspector::pair_with_lt(const std::string& found_as, std::string_view lt_soname,
                                  Candidate& candidate) {
  // The file with the same ending comes first: one folder can hold several releases.
  const std::string_view name = file_name(candidate.path);
  const std::string twin =
      concat(file_stem(Library::lt), name.substr(std::min(name.find('.'), name.size())));
  std::vector<std::string> siblings;
  for (const std::string& folder : {parent_folder(candidate.path), parent_folder(found_as)}) {
    for (std::string& file : folders_.library_files(folder, file_stem(Library::lt))) {
      if (can_stand_for(lt_soname, file) && !contains(siblings, file))
        siblings.push_back(std::move(file));
    }
  }
  const auto rank = [&](const std::string& file) {
    return file_name(file) == twin ? 0 : name_starts_with(file_name(file), lt_soname) ? 1 : 2;
  };
  std::stable_sort(siblings.begin(), siblings.end(),
                   [&](const std::string& a, const std::string& b) { return rank(a) < rank(b); });

  // A loaded library owns its soname: this libcublas would bind to it, whatever we open.
  for (const os::Module* module : loaded_) {
    if (!is_same_name(module->soname, lt_soname)) continue;
    const bool is_sibling = std::any_of(siblings.begin(), siblings.end(), [&](const auto& file) {
      return is_same_file(file, module->path);
    });
    if (!try_lt(module->path, lt_soname, is_sibling, candidate)) return {};
    return {Cause::unmatched_lt, concat("the process has already loaded another install's ",
                                        lt_soname, " from ", parent_folder(module->path))};
  }

  Objection first{Cause::unmatched_lt, concat("its ", lt_soname, " is not beside it")};
  for (const std::string& file : siblings) {
    Objection objection = try_lt(file, lt_soname, true, candidate);
    if (!objection) return {};
    if (&file == siblings.data() && rank(file) < 2) first = std::move(objection);
  }
  return first;
}

Objection Inspector::try_lt(const std::string& path, std::string_view soname, bool is_sibling,
                            Candidate& candidate) {
  const auto unmatched = [&](const auto&... pieces) {
    return Objection{Cause::unmatched_lt, concat("its ", file_name(path), pieces...)};
  };
  const std::string real = folders_.real_path(path);
  const LibraryFile file = read_library(real);
  if (!file.defect.empty()) return unmatched(" is unusable: ", file.defect);
  if (!is_same_soname(file.soname, soname)) return unmatched(" is really ", quote(file.soname));

  const Release lt = release_of(real, file, Library::lt, candidate.version.major);
  const Release own{candidate.version, candidate.version_source};
  const bool are_comparable = own.is_revealed() && lt.is_revealed();
  if (are_comparable
          ? own.version != lt.version
          : !is_sibling || proof_of_older_cublas(candidate.exports, lt.version) != nullptr) {
    return unmatched(" is of another release, ", to_string(lt.version),
                     lt.is_revealed() ? "" : " or newer");
  }
  candidate.lt_path = real;
  candidate.exports |= known_exports(file, Library::lt);
  if (!own.is_revealed()) candidate.version = std::max(own.version, lt.version);
  return {};
}

}  // namespace cublas_lazy
