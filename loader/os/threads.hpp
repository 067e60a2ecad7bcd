// Locks and per-thread values. They hold no address of this module, so that another copy of the
// library can go on using them, and a forked child never finds a lock taken.
#pragma once

#include <cstdint>
#include <mutex>
#include <type_traits>

#include "loader/base/platform.hpp"

namespace cublas_lazy::os {

/// While it lives, fork waits. For code that holds a lock, be it only one of the C library's.
class ForkGuard {
 public:
  ForkGuard() noexcept;
  ~ForkGuard();  // NOLINT(performance-trivially-destructible): only on Windows.
  ForkGuard(const ForkGuard&) = delete;
  ForkGuard& operator=(const ForkGuard&) = delete;
};

/// The same for code that loads libraries. Fork waits for at most three seconds, since loading can
/// need a lock that the forking thread holds.
class ForkDelay {
 public:
  ForkDelay() noexcept;
  ~ForkDelay();  // NOLINT(performance-trivially-destructible): only on Windows.
  ForkDelay(const ForkDelay&) = delete;
  ForkDelay& operator=(const ForkDelay&) = delete;
};

/// Makes fork wait for the guards before it runs the handlers of the libraries loaded so far.
void guard_against_fork_first() noexcept;

/// False in the child of a fork that had begun before that call, and so left their handlers out.
bool have_fork_handlers_run() noexcept;

/// Whoever holds it has a ForkGuard.
class Mutex {
 public:
  void lock() noexcept;
  bool try_lock() noexcept;
  void unlock() noexcept;

 private:
  std::conditional_t<is_windows, void*, std::mutex>
      lock_{};  // NOLINT(readability-redundant-member-init): not on Windows.
};

/// A word for each thread, which starts as 0.
class ThreadValue {
 public:
  ThreadValue();
  ~ThreadValue();
  ThreadValue(const ThreadValue&) = delete;
  ThreadValue& operator=(const ThreadValue&) = delete;

  uintptr_t get() const noexcept;
  void set(uintptr_t value) const noexcept;

 private:
  uint32_t key_ = 0;
};

/// A flag for a callback to raise. The callback is a function of the system's, so it can still run
/// after this module has been unloaded.
class Signal {
 public:
  Signal();
  Signal(const Signal&) = delete;
  Signal& operator=(const Signal&) = delete;
  /// If the callback is still to come, what it touches is left allocated.
  ~Signal();

  /// To be called once, with `argument()`.
  static void (*callback())(void*);
  void* argument() const { return object_; }

  bool is_raised() const;

 private:
  void* object_;
};

}  // namespace cublas_lazy::os
