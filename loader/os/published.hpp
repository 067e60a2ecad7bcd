// A value that threads share without a lock.
#pragma once

#include <atomic>
#include <memory>

namespace cublas_lazy {

/// One of the things to free if the plug-in that holds this code is unloaded.
class Belonging {
 public:
  virtual ~Belonging() = default;

  static void keep(std::unique_ptr<Belonging> belonging) noexcept;
  static void free_all() noexcept;

 private:
  Belonging* older_ = nullptr;
};

/// Needs no constructor to run and is not destroyed at exit, so it works from the program's static
/// constructors and destructors. Unlike a function-local static it cannot block, which would
/// deadlock after fork or under the dynamic loader's lock.
template <class Value>
class Published {
 public:
  Value* get() const { return value_.load(std::memory_order_acquire); }

  /// Racing threads may each run `make`, which returns a unique_ptr; all get the same value.
  template <class Make>
  Value& get_or_make(Make make) {
    if (get() == nullptr) replace(nullptr, make());
    return *get();
  }

  /// Publishes `next` if the value is still `expected`, which readers may go on using.
  bool replace(Value* expected, std::unique_ptr<Value> next) {
    auto owner = std::make_unique<Owner>();
    owner->value = std::move(next);
    if (!value_.compare_exchange_strong(expected, owner->value.get())) return false;
    Belonging::keep(std::move(owner));
    return true;
  }

 private:
  struct Owner final : Belonging {
    std::unique_ptr<Value> value;
  };

  std::atomic<Value*> value_{nullptr};
};

}  // namespace cublas_lazy
