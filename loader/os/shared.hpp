// State that all copies of the library in a process have in common, as the modules that link
// NVIDIA's shared libraries do. Copies find each other by their notes. They share only data, and
// each runs its own code on it, so any of them can be unloaded.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

namespace cublas_lazy {

/// Add 1000 with any change to a type that is Shared. The other terms tell C++ libraries apart.
constexpr uint32_t state_layout = 3000 + sizeof(std::string) +
#if defined(_LIBCPP_VERSION)
                                  100;
#elif defined(__GLIBCXX__)
                                  200;
#else
                                  300;
#endif

/// What a module's note leads to. The first member is fixed for good.
struct Anchor {
  std::atomic<bool> has_told_of_odds;
  std::atomic<bool> has_left;
  std::atomic<struct SharedItems*> items;
  std::atomic<void (*)()> on_alert;  ///< Runs under the loader's lock, so it must take no other.
};

extern "C" Anchor cublas_lazy_anchor;

/// The part of Shared that does not depend on the type.
void* find_or_make_shared(const char* name, void* (*make)(), void (*destroy)(void*));

/// Like Published, it needs no constructor and is not destroyed at exit. The value must hold no
/// address within a module: no string literal, function or virtual table.
template <class Value>
class Shared {
 public:
  constexpr explicit Shared(const char* name) noexcept : name_(name) {}

  Value& get() {
    void* known = value_.load(std::memory_order_acquire);
    if (known == nullptr) {
      value_ = known = find_or_make_shared(
          name_, []() -> void* { return new Value(); },
          [](void* value) { delete static_cast<Value*>(value); });
    }
    return *static_cast<Value*>(known);
  }

 private:
  const char* name_;
  std::atomic<void*> value_{nullptr};
};

/// For a module that is being unloaded. The last one frees the state.
void leave_shared_state() noexcept;

/// Calls `on_alert` of each copy that shares the state, this one included.
void alert_sharing_copies();

/// True for only one of the copies in a process.
bool is_first_to_tell_of_odds();

}  // namespace cublas_lazy
