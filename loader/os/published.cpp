#include "loader/os/published.hpp"

#include <utility>

#include "loader/os/os.hpp"
#include "loader/os/shared.hpp"

#if defined(CUBLAS_LAZY_HAS_PRIVATE_RUNTIME) && defined(__GLIBCXX__)
// NOLINTBEGIN(bugprone-reserved-identifier): libstdc++ has this for leak checkers, in no header.
namespace __gnu_cxx {
void __freeres() noexcept;
}
// NOLINTEND(bugprone-reserved-identifier)
#define CUBLAS_LAZY_FREE_EXCEPTION_POOL() __gnu_cxx::__freeres()
#else
#define CUBLAS_LAZY_FREE_EXCEPTION_POOL()
#endif

namespace cublas_lazy {
namespace {

std::atomic<Belonging*> newest{nullptr};

/// At exit nothing is freed: other threads, and other modules' destructors, may still call.
void free_if_unloaded() {
  if (!os::is_being_unloaded()) return;
  Belonging::free_all();
  leave_shared_state();
  CUBLAS_LAZY_FREE_EXCEPTION_POOL();
}

// It has to run after all of the plug-in's own destructors, since they may call us.
#ifdef _MSC_VER
#pragma warning(suppress : 4073)
#pragma init_seg(lib)
#define CUBLAS_LAZY_FIRST_MADE
#elif defined(_WIN32)
#define CUBLAS_LAZY_FIRST_MADE [[gnu::init_priority(101)]]
#endif

#ifdef _WIN32
struct LastDestroyed {
  ~LastDestroyed() { free_if_unloaded(); }
};
CUBLAS_LAZY_FIRST_MADE LastDestroyed last_destroyed;
#else
// As a destructor of priority 100, which is lower than any that source code may ask for.
[[gnu::section(".fini_array.00100"), gnu::used]] void (*last_destructor)() = free_if_unloaded;
#endif

}  // namespace

void Belonging::keep(std::unique_ptr<Belonging> belonging) noexcept {
  Belonging* kept = belonging.release();
  kept->older_ = newest.exchange(kept);
}

void Belonging::free_all() noexcept {
  for (Belonging* next = newest.exchange(nullptr); next != nullptr;) {
    delete std::exchange(next, next->older_);
  }
}

}  // namespace cublas_lazy
