// What cuBLAS's log and Lt's have in common.
#pragma once

#include <string>
#include <vector>

#include "loader/os/os.hpp"
#include "loader/os/threads.hpp"

namespace cublas_lazy {

/// The file that a log goes to. It may be Shared.
class LogFile {
 public:
  /// Gives the error, and then keeps the file that it had. An empty path means none.
  std::string set(const std::string& path) {
    if (std::string error = path.empty() ? "" : os::append_to_file(path, ""); !error.empty())
      return error;
    const std::lock_guard lock(mutex_);
    path_.assign(path.begin(), path.end());
    return {};
  }

  /// False if there is no file.
  bool append(const std::string& line) {
    std::unique_lock lock(mutex_);
    const std::string path(path_.begin(), path_.end());
    lock.unlock();
    if (!path.empty()) os::append_to_file(path, line);
    return !path.empty();
  }

 private:
  os::Mutex mutex_;
  std::vector<char> path_;
};

}  // namespace cublas_lazy
