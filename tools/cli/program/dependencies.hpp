// The libraries that the system's loader would bring with a program, found without running it.
#pragma once

#include "loader/discover/places.hpp"
#include "tools/cli/program/binary.hpp"

namespace cublas_lazy::cli {

struct Located {
  std::string path;          ///< Empty if the loader would not find it.
  bool is_by_rpath = false;  ///< LD_LIBRARY_PATH cannot override that.
};

struct Dependency {
  std::string name;
  size_t needed_by;  ///< The index of the first file that needs it.
  Located found;
};

class Dependencies {
 public:
  static constexpr size_t most_files = 2000;

  /// It does not go on into cuBLAS, the runtime, the driver or our shared library.
  Dependencies(const std::string& program, const Process& process);

  /// The program comes first.
  const std::vector<Binary>& files() const { return files_; }
  const std::vector<Dependency>& all() const { return all_; }

  /// For a name that is not among the dependencies, where the program's dlopen would find it.
  Located locate(const std::string& name) const;

 private:
  Located locate_for(size_t file, const std::string& name) const;
  std::string first_fit(const std::vector<std::string>& folders, size_t file,
                        const std::string& name) const;
  void follow(size_t file, const std::string& name);

  std::vector<Binary> files_;
  std::vector<size_t> parents_;
  std::vector<Dependency> all_;
  std::vector<std::string> library_path_;
  std::vector<std::string> system_folders_;
};

}  // namespace cublas_lazy::cli
