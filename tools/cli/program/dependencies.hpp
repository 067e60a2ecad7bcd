// The libraries that the system's loader would bring with a file, found without running it.
#pragma once

#include <functional>

#include "loader/base/text.hpp"
#include "tools/cli/program/library_search.hpp"

namespace cublas_lazy::cli {

struct Dependency {
  std::string name;
  Located found;
};

/// The loader is about to look for cuBLAS, Lt, the runtime or the driver.
struct Request {
  std::string name;
  std::vector<std::string> askers;  ///< As find_library takes them.
  std::vector<std::string> loaded;  ///< The files that earlier requests have brought.
  bool is_required = false;         ///< The user asks, so this is no look whether it is there.

  /// And not asked for by dlopen.
  bool is_linked() const { return contains(read_binary(askers[0]).needed, name); }
};

class Dependencies {
 public:
  static constexpr size_t most_files = 2000;

  /// Gives the file to load, if any.
  using Auditor = std::function<std::string(const Request&)>;

  /// From cuBLAS it goes on only to Lt, and from the runtime, the driver and our own libraries to
  /// nothing. `program` has loaded `root` by dlopen, or else is empty.
  Dependencies(const std::string& root, Process process, Auditor auditor = {},
               const std::string& program = {});

  /// For a process that runs, in which the module `caller` is about to open something. What is
  /// loaded is not followed.
  static Dependencies beside_loaded(Process running, const os::Module& caller, Auditor auditor);

  /// As dlopen would, called by one of the files.
  void open(const std::string& asker, const std::string& name);

  /// The root comes first.
  const std::vector<Binary>& files() const { return files_; }
  const std::vector<Dependency>& all() const { return all_; }

  /// For a name that is not among the dependencies, where the root's dlopen would find it.
  Located locate(const std::string& name) const;

 private:
  static constexpr size_t no_file = SIZE_MAX;

  Dependencies() = default;

  bool was_loaded(const std::string& name) const;
  void follow(size_t asker, const std::string& name, bool is_needed);
  void follow_the_rest();

  Process process_;
  Auditor auditor_;
  std::string program_;
  std::vector<Binary> files_;
  std::vector<size_t> needed_by_;
  size_t files_followed_ = 0;
  std::vector<Dependency> all_;
  std::vector<std::string> audited_;
  std::vector<std::string> loaded_names_;
};

}  // namespace cublas_lazy::cli
