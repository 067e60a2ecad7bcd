#include "loader/os/threads.hpp"

#include <pthread.h>
#include <semaphore.h>

#include <atomic>
#include <climits>
#include <new>

#include "loader/os/os.hpp"

namespace cublas_lazy::os {
namespace {

/// Threads pass it freely, except while a fork has closed it. One gate for all locks needs no
/// order among them.
struct Gate {
  std::atomic<int> inside{0};
  std::atomic<int> forks{0};

  /// `depth` is the thread's own count, by which entries nest.
  void enter(int& depth) {
    if (depth++ > 0) return;
    for (++inside; forks > 0; ++inside) {
      --inside;
      while (forks > 0) sleep_one_millisecond();
    }
  }

  void leave(int& depth) {
    if (--depth == 0) --inside;
  }

  /// The forking thread counts as inside, since other libraries' handlers may call us.
  void close(int& depth, int most_milliseconds) {
    ++forks;
    // A fork from inside is the driver starting a helper, and others may be waiting for its lock.
    if (depth++ > 0) return;
    for (int waited = 0; inside > 0 && waited < most_milliseconds; ++waited)
      sleep_one_millisecond();
  }

  void open(int& depth, bool is_child) {
    --depth;
    if (is_child) inside = depth > 0 ? 1 : 0;
    is_child ? forks = 0 : --forks;
  }
};

Gate loading;
Gate locking;
thread_local int loading_depth = 0;
thread_local int locking_depth = 0;

std::atomic<bool> has_fork_handlers{false};
std::atomic<long> prepared_process{0};
/// The handlers may have been registered several times.
thread_local int handlers_entered = 0;

void before_fork() {
  if (handlers_entered++ > 0) return;
  // In this order, since loading takes locks.
  loading.close(loading_depth, 3000);
  locking.close(locking_depth, INT_MAX);
}

template <bool is_child>
void after_fork() {
  if (--handlers_entered > 0) return;
  locking.open(locking_depth, is_child);
  loading.open(loading_depth, is_child);
}

void enter(Gate& gate, int& depth) {
  if (!has_fork_handlers.load(std::memory_order_acquire))
    has_fork_handlers = pthread_atfork(before_fork, after_fork<false>, after_fork<true>) == 0;
  gate.enter(depth);
}

}  // namespace

// The handlers that were registered last run first.
void guard_against_fork_first() noexcept {
  pthread_atfork(before_fork, after_fork<false>, [] {
    after_fork<true>();
    prepared_process = process_id();
  });
  prepared_process = process_id();
}

bool have_fork_handlers_run() noexcept { return prepared_process == process_id(); }

ForkGuard::ForkGuard() noexcept { enter(locking, locking_depth); }
ForkGuard::~ForkGuard() { locking.leave(locking_depth); }

ForkDelay::ForkDelay() noexcept { enter(loading, loading_depth); }
ForkDelay::~ForkDelay() { loading.leave(loading_depth); }

void Mutex::lock() noexcept {
  enter(locking, locking_depth);
  lock_.lock();
}

bool Mutex::try_lock() noexcept {
  enter(locking, locking_depth);
  if (lock_.try_lock()) return true;
  locking.leave(locking_depth);
  return false;
}

void Mutex::unlock() noexcept {
  lock_.unlock();
  locking.leave(locking_depth);
}

ThreadValue::ThreadValue() {
  if (pthread_key_create(&key_, nullptr) != 0) throw std::bad_alloc();
}

ThreadValue::~ThreadValue() { pthread_key_delete(key_); }

uintptr_t ThreadValue::get() const noexcept {
  return reinterpret_cast<uintptr_t>(pthread_getspecific(key_));
}

void ThreadValue::set(uintptr_t value) const noexcept {
  pthread_setspecific(key_, reinterpret_cast<void*>(value));  // NOLINT(performance-no-int-to-ptr)
}

Signal::Signal() : object_(new sem_t) { sem_init(static_cast<sem_t*>(object_), 0, 0); }

Signal::~Signal() {
  // Taking it orders the callback's last access before the freeing.
  if (sem_trywait(static_cast<sem_t*>(object_)) == 0) delete static_cast<sem_t*>(object_);
}

void (*Signal::callback())(void*) {
  return reinterpret_cast<void (*)(void*)>(reinterpret_cast<void (*)()>(&sem_post));
}

bool Signal::is_raised() const {
  int count = 0;
  return sem_getvalue(static_cast<sem_t*>(object_), &count) == 0 && count > 0;
}

}  // namespace cublas_lazy::os
