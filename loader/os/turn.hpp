// Lets one thread do slow work that loads code, while others that need the result wait.
#pragma once

#include <atomic>
#include <chrono>

#include "loader/os/os.hpp"

namespace cublas_lazy {

/// The wait is bounded, because a waiting thread may hold the dynamic loader's lock (it called us
/// from a constructor), which the working thread needs. So the work must bear being done twice.
class Turn {
 public:
  /// `holder` starts as 0.
  Turn(std::atomic<long>& holder, std::chrono::seconds patience) : holder_(holder) {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point deadline = Clock::now() + patience;
    const long process = os::process_id();
    // A holder of another process id is a thread that fork left behind.
    while (Clock::now() < deadline) {
      if (holder_.exchange(process) != process) return;
      os::sleep_one_millisecond();
    }
  }
  ~Turn() { holder_.store(0); }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

 private:
  std::atomic<long>& holder_;
};

}  // namespace cublas_lazy
