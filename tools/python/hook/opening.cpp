#include "tools/python/hook/opening.hpp"

#include <atomic>
#include <memory>
#include <stdexcept>

#include "loader/base/path.hpp"
#include "tools/cli/program/dependencies.hpp"
#include "tools/python/hook/system.hpp"

namespace cublas_lazy::hook {
namespace {

using auditor::Fields;
using cli::Request;
namespace event = auditor::event;
namespace field = auditor::field;

/// What one opening leaves for the next.
struct Remembered {
  std::vector<std::string> memo;
  cli::BinariesByPath loaded_binaries;
};

/// An opening takes it, or starts anew. With no lock and no destructor, that is safe beside other
/// threads, in a constructor, after fork and at exit.
std::atomic<Remembered*> spare{nullptr};

std::unique_ptr<Remembered> take_remembered() {
  Remembered* taken = spare.exchange(nullptr);
  return std::unique_ptr<Remembered>(taken != nullptr ? taken : new Remembered);
}

/// The system's loader has no name for the program, and may have a relative one for a library.
const os::Module& module_named(const Process& process, const std::string& name) {
  for (const os::Module& module : process.modules) {
    if (!name.empty() && (is_absolute(name) ? is_same_name(module.path, name)
                                            : is_named(module.path, file_name(name))))
      return module;
  }
  return process.modules[0];
}

class Opening {
 public:
  explicit Opening(const std::string& caller_name)
      : process_(this_process()), caller_(module_named(process_, caller_name)) {}
  ~Opening() {
    // A file that is not loaded may change, as when pip runs.
    cli::BinariesByPath& binaries = remembered_->loaded_binaries;
    for (auto file = binaries.begin(); file != binaries.end();) {
      const auto is_it = [&](const os::Module& module) { return module.path == file->first; };
      const bool is_loaded = std::any_of(process_.modules.begin(), process_.modules.end(), is_it);
      file = is_loaded ? std::next(file) : binaries.erase(file);
    }
    remembered_.reset(spare.exchange(remembered_.release()));
  }
  Opening(const Opening&) = delete;
  Opening& operator=(const Opening&) = delete;

  std::optional<std::string> prepare(const std::string& name, bool has_failed) {
    // Our own code has made its choice by the time that it opens a file.
    if (caller_.note && is_absolute(name) && cli::known_library(file_name(name)))
      return std::nullopt;
    if (std::optional<std::string> helper = helper_of_driver(name)) return helper;
    dependencies().open(caller_.path, name);
    // The opening is bound to fail, and must then leave nothing behind.
    if (std::any_of(supplied_.begin(), supplied_.end(),
                    [](const Supplied& one) { return one.path.empty(); }))
      return std::nullopt;
    const bool must_load =
        std::any_of(supplied_.begin(), supplied_.end(),
                    [&](const Supplied& one) { return has_failed || one.answer.has(field::path); });
    std::string opened = name;
    for (const Supplied& one : in_order_of_loading()) {
      const bool is_opened = one.request.name == name;
      if (is_opened && (has_failed || one.answer.has(field::path))) opened = one.path;
      // The caller's own flags count for what it opens. If one fails here, it does so again there.
      std::string ignored;
      if (must_load && (!is_opened || has_failed)) os::open_library(one.path, ignored);
      announce(one);
    }
    return must_load ? std::optional(opened) : std::nullopt;
  }

  void preload(int major) {
    is_required_ = true;
    cli::Dependencies all = dependencies();
    for (const Library library : {Library::blas, Library::lt, Library::runtime})
      all.open(caller_.path, cli::soname_of(library, major));
    for (const Supplied& one : supplied_) {
      if (!one.answer.has(field::memo) || one.path.empty())
        throw std::runtime_error(problem_in(one.answer));
    }
    // NVIDIA's libraries open the driver by name, and a stand-in finds it by itself.
    if (std::any_of(supplied_.begin(), supplied_.end(),
                    [](const Supplied& one) { return !cli::read_binary(one.path).is_stand_in(); }))
      all.open(caller_.path, std::string(driver_soname));
    for (const Supplied& one : in_order_of_loading()) {
      if (!cli::covered_library(one.request.name) && !one.answer.has(field::path)) continue;
      if (std::string error; os::open_library(one.path, error) == nullptr)
        throw std::runtime_error(error);
      announce(one);
    }
  }

  std::string report() const {
    Request request{{}, {caller_.path}, {}};
    for (const os::Module& module : process_.modules) {
      if (cli::covered_library(module.soname)) request.loaded.push_back(module.path);
    }
    const Fields answer = ask_about(event::report, request, {});
    if (!answer.has(field::report)) throw std::runtime_error(problem_in(answer));
    return answer[field::report];
  }

 private:
  struct Supplied {
    Request request;
    Fields answer;
    std::string path;  ///< The answer's, or else the loader's own. Empty if there is none.
  };

  cli::Dependencies dependencies() {
    return cli::Dependencies::beside_loaded(process_, caller_, [this](const Request& request) {
      Fields answer = ask_about(event::sought, request, {});
      if (answer.has(field::memo)) remembered_->memo = answer.all(field::memo);
      // Loading a file first replaces only a library that is linked under that file's soname.
      if (request.is_linked() && answer.has(field::path) &&
          !is_same_name(cli::read_binary(answer[field::path]).soname, request.name))
        answer = {};
      const std::string path =
          answer.has(field::path)
              ? answer[field::path]
              : cli::find_library(request.name, request.askers, program(), process_).path;
      supplied_.push_back({request, answer, path});
      return path;
    });
  }

  /// The driver loads its compiler by name, and the loader may not know the driver's folder.
  std::optional<std::string> helper_of_driver(const std::string& name) const {
    if (caller_.soname != driver_soname || !starts_with(name, "libnvidia-")) return std::nullopt;
    const std::string path = join_path(parent_folder(caller_.path), name);
    return os::file_status(path) ? std::optional(path) : std::nullopt;
  }

  /// cuBLAS comes last, so that it binds to the Lt that was chosen.
  std::vector<Supplied> in_order_of_loading() const {
    std::vector<Supplied> found;
    for (const bool takes_cublas : {false, true}) {
      std::copy_if(supplied_.begin(), supplied_.end(), std::back_inserter(found),
                   [&](const Supplied& one) {
                     return !one.path.empty() &&
                            cli::read_binary(one.path).is(Library::blas) == takes_cublas;
                   });
    }
    return found;
  }

  /// For the log and the report.
  void announce(const Supplied& one) const {
    if (!one.answer.has(field::remark)) return;
    Request request = one.request;
    for (const Supplied& other : in_order_of_loading()) {
      if (!contains(request.loaded, other.path)) request.loaded.push_back(other.path);
    }
    Fields question;
    question.add(field::path, one.path);
    question.add(field::remark, one.answer[field::remark]);
    ask_about(event::mapped, request, question);
  }

  Fields ask_about(const char* event, const Request& request, Fields question) const {
    question.add(field::name, request.name);
    for (const std::string& asker : request.askers) question.add(field::asker, asker);
    for (const std::string& path : request.loaded) question.add(field::loaded, path);
    if (is_required_) question.add(field::is_required, "");
    for (const std::string& value : remembered_->memo) question.add(field::memo, value);
    question.add(field::pid, concat(os::process_id()));
    question.add(field::program, program());
    const std::string of_run = os::environment(auditor::stand_ins_variable);
    question.add(field::stand_ins, of_run.empty() ? beside_hook("stand-ins") : of_run);
    return ask(command(), event, question);
  }

  std::string problem_in(const Fields& answer) const {
    return answer.has(field::problem) ? answer[field::problem]
                                      : command() + " cannot be run, or gave no answer";
  }

  const std::string& program() const { return process_.modules[0].path; }

  std::string command() const {
    return beside_hook(is_windows ? "../../bin/cublas-lazy.exe" : "../../bin/cublas-lazy");
  }

  std::string beside_hook(const char* name) const {
    const auto own = std::find_if(process_.modules.begin(), process_.modules.end(),
                                  [](const os::Module& module) { return module.holds_this_code; });
    return os::real_path(join_path(parent_folder(own->path), name));
  }

  const Process process_;
  const os::Module& caller_;
  std::unique_ptr<Remembered> remembered_ = take_remembered();
  const cli::OwnBinaryCache cache_{remembered_->loaded_binaries};
  bool is_required_ = false;
  std::vector<Supplied> supplied_;
};

}  // namespace

std::optional<std::string> prepare_to_open(const std::string& caller, const std::string& name,
                                           bool has_failed) {
  const os::UndisturbedCaller undisturbed;
  return Opening(caller).prepare(name, has_failed);
}

void preload(int major) { Opening({}).preload(major); }

std::string report() { return Opening({}).report(); }

}  // namespace cublas_lazy::hook
