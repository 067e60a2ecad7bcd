#include "loader/os/threads.hpp"

#include <new>

#include "loader/os/os.hpp"
#include "loader/os/windows/win32.hpp"

namespace cublas_lazy::os {
namespace {

SRWLOCK* as_lock(void*& word) { return reinterpret_cast<SRWLOCK*>(&word); }

}  // namespace

// There is no fork.
void guard_against_fork_first() noexcept {}
bool have_fork_handlers_run() noexcept { return true; }
ForkGuard::ForkGuard() noexcept = default;
ForkGuard::~ForkGuard() = default;
ForkDelay::ForkDelay() noexcept = default;
ForkDelay::~ForkDelay() = default;

void Mutex::lock() noexcept { AcquireSRWLockExclusive(as_lock(lock_)); }
bool Mutex::try_lock() noexcept { return TryAcquireSRWLockExclusive(as_lock(lock_)) != 0; }
void Mutex::unlock() noexcept { ReleaseSRWLockExclusive(as_lock(lock_)); }

ThreadValue::ThreadValue() : key_(TlsAlloc()) {
  if (key_ == TLS_OUT_OF_INDEXES) throw std::bad_alloc();
}

ThreadValue::~ThreadValue() { TlsFree(key_); }

uintptr_t ThreadValue::get() const noexcept {
  const UndisturbedCaller undisturbed;  // TlsGetValue clears the last error.
  return reinterpret_cast<uintptr_t>(TlsGetValue(key_));
}

void ThreadValue::set(uintptr_t value) const noexcept {
  TlsSetValue(key_, reinterpret_cast<void*>(value));  // NOLINT(performance-no-int-to-ptr)
}

Signal::Signal() : object_(CreateEventW(nullptr, TRUE, FALSE, nullptr)) {
  if (object_ == nullptr) throw std::bad_alloc();
}

Signal::~Signal() {
  if (is_raised()) CloseHandle(object_);
}

// By name, since the address of an import is that of a thunk in this module.
void (*Signal::callback())(void*) {
  return find_symbol<void(void*)>(GetModuleHandleW(L"kernel32.dll"), "SetEvent");
}

bool Signal::is_raised() const { return WaitForSingleObject(object_, 0) == WAIT_OBJECT_0; }

}  // namespace cublas_lazy::os
