// How an argument of the runtime's becomes the driver's. Most are the same bytes under another
// name, which is checked here as far as their kinds and sizes tell.
#pragma once

#include <cstring>
#include <type_traits>

#include "src/backends/gpu/runtime/structs.hpp"
#include "src/backends/gpu/runtime/symbols.hpp"
#include "src/blas/ops/operands.hpp"

namespace cublas_lazy::builtin {

template <class Value, class = void>
constexpr size_t size_if_complete = 0;
template <class Value>
constexpr size_t
    size_if_complete<Value, std::enable_if_t<!std::is_void_v<Value> && !std::is_function_v<Value>,
                                             decltype(void(sizeof(Value)))>> = sizeof(Value);

template <class To, class From>
constexpr bool are_alike() {
  if constexpr (std::is_pointer_v<To> && std::is_pointer_v<From>) {
    return are_alike<std::remove_pointer_t<To>, std::remove_pointer_t<From>>();
  } else {
    return std::is_void_v<To> || std::is_void_v<From> ||
           size_if_complete<To> == size_if_complete<From>;
  }
}

/// `finish` is called if the driver succeeds.
template <class To, class From, class = void>
class Argument {
 public:
  static_assert(are_alike<To, From>(), "the driver takes something else here");

  explicit Argument(From given) : value_(bit_cast<To>(given)) {}
  To get() const { return value_; }
  void finish() const {}

 private:
  To value_;
};

/// Some flags are wider in the driver.
template <>
class Argument<unsigned long long, unsigned>
    : public Argument<unsigned long long, unsigned long long> {
 public:
  explicit Argument(unsigned flags) : Argument<unsigned long long, unsigned long long>(flags) {}
};

template <>
class Argument<driver::CUfunction, const void*>
    : public Argument<driver::CUfunction, driver::CUfunction> {
 public:
  explicit Argument(const void* kernel)
      : Argument<driver::CUfunction, driver::CUfunction>(find_kernel(kernel)) {}
};

/// Null stays null, for the driver to judge.
template <class Theirs, class Ours>
class Argument<Theirs*, Ours*, std::enable_if_t<is_converted<std::remove_const_t<Theirs>>>> {
  using Plain = std::remove_const_t<Theirs>;
  /// The driver both reads and writes a generic node's parameters.
  static constexpr bool is_read =
      std::is_const_v<Ours> || std::is_same_v<Plain, driver::CUgraphNodeParams>;

 public:
  explicit Argument(Ours* given) : given_(given) {
    if constexpr (is_read) {
      if (given != nullptr) to_driver(*given, theirs_);
    }
  }

  Plain* get() { return given_ != nullptr ? &theirs_ : nullptr; }

  void finish() const {
    if constexpr (!std::is_const_v<Ours>) {
      if (given_ != nullptr) from_driver(theirs_, *given_);
    }
  }

 private:
  Ours* given_;
  Plain theirs_{};
};

}  // namespace cublas_lazy::builtin
