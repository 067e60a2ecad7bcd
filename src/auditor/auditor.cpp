// glibc's audit interface. The loader tells us of each library that it is about to look for, and
// for one of NVIDIA's the command says what to load. The loader's lock is held in every callback.
#include <dlfcn.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "loader/base/path.hpp"
#include "src/auditor/ask.hpp"
#include "src/auditor/link_maps.hpp"

namespace cublas_lazy::auditor {
namespace {

/// Before this, in glibc 2.35, any auditor slows every call that is bound lazily.
constexpr unsigned oldest_harmless_interface = 2;

bool is_watched(std::string_view name) {
  constexpr std::string_view starts[] = {"libcublas.so", "libcublas-",   "libcublasLt.so",
                                         "libcublasLt-", "libcudart.so", "libcudart-",
                                         "libcuda.so"};
  return std::any_of(std::begin(starts), std::end(starts),
                     [&](std::string_view start) { return starts_with(file_name(name), start); });
}

/// It takes the auditor's C library for the program's, and hands its memory to the wrong `free`.
bool is_valgrind() { return starts_with(file_name(program_invocation_name), "valgrind"); }

std::string value_at_start(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

class Auditor {
 public:
  /// Starts the program again, on search paths that the command has set.
  void step_aside() {
    Environment environment(environ);
    environment.set("LD_AUDIT", without_our_auditor(environment["LD_AUDIT"]));
    const Fields variables = ask_about(event::cannot_serve, {});
    for (const char* name : {"LD_LIBRARY_PATH", "LD_PRELOAD"}) {
      if (variables.has(name)) environment.set(name, variables[name]);
    }
    restart(environment);
  }

  const char* seek(const char* name, const link_map& asker) {
    sought_ = {needs(asker, name) ? &asker : nullptr, is_watched(name) ? name : ""};
    answer_ = {};
    path_.clear();
    if (!sought_.watched_name.empty()) {
      answer_ = ask_about(event::sought, question_of(name, asker));
      if (answer_.has(field::memo)) memo_ = answer_.all(field::memo);
      path_ = answer_[field::path];
      if (answer_.has(field::is_driver)) driver_folder_ = parent_folder(path_);
    } else if (!driver_folder_.empty() && starts_with(name, "libnvidia-")) {
      // The driver loads its compiler by name, and the loader does not know its folder.
      path_ = join_path(driver_folder_, name);
      if (access(path_.c_str(), F_OK) != 0) path_.clear();
    }
    // A file that is already loaded only takes on the name that we return, and a check of symbol
    // versions aborts if no module has the name that was asked for. So try_file leads to it.
    const bool must_keep_name = answer_.has(field::is_loaded) && file_name(name) == name;
    return path_.empty() || must_keep_name ? name : path_.c_str();
  }

  const char* try_file(const char* path) const { return path_.empty() ? path : path_.c_str(); }

  void note_mapped(const link_map& module) {
    Sought& known = modules_[&module] = std::exchange(sought_, {});
    if (!is_absolute(module.l_name)) known.path = absolute(module.l_name);
    if (program_ == nullptr) program_ = &module;
    if (!has_started_) make_room_for_tls(module);
    if (!answer_.has(field::remark)) return;
    Fields question =
        question_of(known.watched_name, known.needed_by != nullptr ? *known.needed_by : *program_);
    question.add(field::path, path_of(module));
    question.add(field::remark, std::exchange(answer_, {})[field::remark]);
    ask_about(event::mapped, question);
  }

  void note_started() { has_started_ = true; }

 private:
  struct Sought {
    const link_map* needed_by = nullptr;  ///< Null for dlopen, which passes no run path on.
    std::string watched_name;
    /// Only where the module's own is relative.
    std::string path{};  // NOLINT(readability-redundant-member-init): for GCC.
  };

  std::string path_of(const link_map& module) {
    if (&module == program_) return program_file();
    return is_absolute(module.l_name) ? module.l_name : modules_[&module].path;
  }

  Fields question_of(const std::string& name, const link_map& asker) {
    Fields question;
    question.add(field::name, name);
    // One that has been unloaded leaves the list, while a module that it needed may stay.
    std::vector<const link_map*> all{&asker};
    while (all.back()->l_prev != nullptr) all.back() = all.back()->l_prev;
    while (all.back()->l_next != nullptr) all.push_back(all.back()->l_next);
    const link_map* next = &asker;
    for (auto module = all.rbegin(); module != all.rend(); ++module) {
      if (*module != next) continue;
      question.add(field::asker, path_of(*next));
      next = modules_[next].needed_by;
    }
    for (const link_map* module : all) {
      if (!modules_[module].watched_name.empty()) question.add(field::loaded, path_of(*module));
    }
    return question;
  }

  /// The settings are those of the moment, as a stand-in would read them.
  char** current_environment() const {
    void* current = has_started_ ? dlsym(const_cast<link_map*>(program_), "environ") : nullptr;
    return current != nullptr ? *static_cast<char***>(current) : environ;
  }

  Fields ask_about(const char* event, Fields question) const {
    question.add(field::pid, concat(getpid()));
    question.add(field::program, program_file());
    for (const std::string& name : program_names_) question.add(field::started_as, name);
    question.add(field::stand_ins, stand_ins_);
    for (const std::string& value : memo_) question.add(field::memo, value);
    return ask(command_, event, question,
               environment_for_command(current_environment(), library_path_));
  }

  void make_room_for_tls(const link_map& module) {
    constexpr size_t for_later_modules = 4096;
    tls_.add(module);
    if (!tls_.fits()) restart_with_added_tls_room(tls_.bytes_needed() + for_later_modules);
  }

  // The program may overwrite its first environment.
  const std::string command_ = value_at_start(command_variable);
  const std::string stand_ins_ = value_at_start(stand_ins_variable);
  const std::string library_path_ = value_at_start("LD_LIBRARY_PATH");
  const std::vector<std::string> program_names_ = program_names();

  const link_map* program_ = nullptr;
  std::map<const link_map*, Sought> modules_;
  StaticTls tls_{take_added_tls_room()};
  bool has_started_ = false;
  std::vector<std::string> memo_;
  std::string driver_folder_;

  // Of the search that is under way.
  Sought sought_;
  Fields answer_;
  std::string path_;
};

// Never destroyed, since libraries are loaded during exit too.
Auditor* the_auditor = nullptr;

const link_map& module_of(const uintptr_t* cookie) {
  return *reinterpret_cast<const link_map*>(*cookie);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

// Should memory run out, the loader goes its own way.
#pragma GCC visibility push(default)
// NOLINTBEGIN(bugprone-empty-catch, readability-inconsistent-declaration-parameter-name)

extern "C" unsigned la_version(unsigned version) {
  try {
    if (getauxval(AT_SECURE) != 0) return 0;
    the_auditor = new Auditor;
    if (version >= oldest_harmless_interface && !is_valgrind()) return version;
    the_auditor->step_aside();
  } catch (...) {
  }
  return 0;
}

extern "C" char* la_objsearch(const char* name, uintptr_t* cookie, unsigned step) {
  try {
    name = step == LA_SER_ORIG ? the_auditor->seek(name, module_of(cookie))
                               : the_auditor->try_file(name);
  } catch (...) {
  }
  return const_cast<char*>(name);
}

extern "C" unsigned la_objopen(link_map* module, Lmid_t /*name_space*/, uintptr_t* /*cookie*/) {
  try {
    the_auditor->note_mapped(*module);
  } catch (...) {
  }
  return 0;
}

extern "C" void la_activity(uintptr_t* /*cookie*/, unsigned activity) {
  if (activity == LA_ACT_CONSISTENT) the_auditor->note_started();
}

// NOLINTEND(bugprone-empty-catch, readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop

}  // namespace cublas_lazy::auditor
