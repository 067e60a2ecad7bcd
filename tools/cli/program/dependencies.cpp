#include "tools/cli/program/dependencies.hpp"

#include <stdexcept>

#include "loader/base/path.hpp"

namespace cublas_lazy::cli {
namespace {

using Kind = KnownLibrary::Kind;

Kind kind_of(std::string_view name) {
  const std::optional<KnownLibrary> known = known_library(file_name(name));
  return known ? known->kind : Kind::not_covered;
}

bool is_audited(Kind kind) { return kind == Kind::covered || kind == Kind::driver; }

}  // namespace

Dependencies::Dependencies(const std::string& root, Process process, Auditor auditor,
                           const std::string& program)
    : process_(std::move(process)),
      auditor_(std::move(auditor)),
      program_(program.empty() ? root : program),
      files_{read_binary(root)},
      needed_by_{no_file} {
  const std::string preloaded = files_[0].is_pe ? "" : process_.environment("LD_PRELOAD");
  for (const std::string_view name : split(preloaded, ": ")) follow(0, std::string(name), true);
  follow_the_rest();
}

Dependencies Dependencies::beside_loaded(Process running, const os::Module& caller,
                                         Auditor auditor) {
  Dependencies made;
  std::vector<const os::Module*> chain{&caller};
  for (const os::Module& module : running.modules) {
    append(made.loaded_names_, {module.soname, module.path});
    if (is_audited(kind_of(module.soname))) made.audited_.push_back(module.path);
  }
  // A module inherits the run path of the first one that needed it.
  for (auto last = running.modules.end();;) {
    const os::Module& needed = *chain.back();
    const auto needer = std::find_if(running.modules.begin(), last, [&](const os::Module& module) {
      return contains(module.needed,
                      needed.soname.empty() ? file_name(needed.path) : needed.soname);
    });
    if (needer == last) break;
    chain.push_back(&*(last = needer));
  }
  for (auto module = chain.rbegin(); module != chain.rend(); ++module) {
    made.needed_by_.push_back(made.files_.empty() ? no_file : made.files_.size() - 1);
    made.files_.push_back(read_binary((*module)->path));
  }
  made.files_followed_ = made.files_.size();
  made.program_ = running.modules[0].path;
  made.process_ = std::move(running);
  made.auditor_ = std::move(auditor);
  return made;
}

bool Dependencies::was_loaded(const std::string& name) const {
  return !name.empty() &&
         std::any_of(loaded_names_.begin(), loaded_names_.end(),
                     [&](const std::string& loaded) { return is_same_name(loaded, name); });
}

void Dependencies::open(const std::string& asker, const std::string& name) {
  const auto file = std::find_if(files_.begin(), files_.end(),
                                 [&](const Binary& one) { return one.path == asker; });
  follow(file != files_.end() ? static_cast<size_t>(file - files_.begin()) : 0, name, false);
  follow_the_rest();
}

void Dependencies::follow_the_rest() {
  for (; files_followed_ < files_.size(); ++files_followed_) {
    const Binary file = files_[files_followed_];
    const bool is_supplied =
        file.is(Library::blas) || file.is(Library::lt) || file.is(Library::runtime);
    for (const std::string& name : file.needed) {
      if (!is_supplied || files_followed_ == 0 || covered_library(name))
        follow(files_followed_, name, true);
    }
  }
}

void Dependencies::follow(size_t asker, const std::string& name, bool is_needed) {
  const auto is_same = [&](const Dependency& other) {
    if (files_[0].is_pe) return equal_ignoring_case(other.name, name);
    return other.name == name && (is_needed || !other.found.path.empty());
  };
  if (was_loaded(name) || std::any_of(all_.begin(), all_.end(), is_same)) return;
  if (all_.size() == most_files)
    throw std::runtime_error(concat(files_[0].path, " needs more than ", most_files, " libraries"));

  Request request{name, {}, audited_};
  for (size_t file = asker; file != no_file; file = needed_by_[file])
    request.askers.push_back(files_[file].path);
  const auto has_soname = std::find_if(files_.begin(), files_.end(), [&](const Binary& file) {
    return !file.is_pe && file.soname == name;
  });
  const bool is_loaded = has_soname != files_.end();
  Located found = is_loaded ? Located{has_soname->path}
                            : find_library(name, request.askers, program_, process_);
  if (was_loaded(found.path)) return;

  const Kind kind = kind_of(name);
  if (auditor_ && is_audited(kind) && !is_loaded) {
    found.path = auditor_(request);
    if (!found.path.empty()) audited_.push_back(found.path);
  }
  all_.push_back({name, found});
  if (found.path.empty() || is_loaded || kind == Kind::ours || kind == Kind::driver) return;
  files_.push_back(read_binary(found.path));
  needed_by_.push_back(is_needed ? asker : no_file);
}

Located Dependencies::locate(const std::string& name) const {
  for (const Dependency& dependency : all_) {
    if (dependency.name == name) return dependency.found;
  }
  return find_library(name, {files_[0].path}, program_, process_);
}

}  // namespace cublas_lazy::cli
