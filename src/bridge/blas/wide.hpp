// Makes a _64 function out of the slot of its 32-bit form.
#pragma once

#include <utility>

#include "src/bridge/blas/wide_call.hpp"

namespace cublas_lazy::bridge {

template <class Element>
constexpr int8_t element_type_of() {
  using std::is_same_v;
  return is_same_v<Element, float>             ? CUDA_R_32F
         : is_same_v<Element, double>          ? CUDA_R_64F
         : is_same_v<Element, cuComplex>       ? CUDA_C_32F
         : is_same_v<Element, cuDoubleComplex> ? CUDA_C_64F
         : is_same_v<Element, __half>          ? CUDA_R_16F
                                               : -1;
}

template <class Wide, class Narrow>
constexpr Parameter parameter_of() {
  using Target = std::remove_const_t<std::remove_pointer_t<Wide>>;
  if constexpr (!std::is_same_v<Wide, Narrow>) {
    static_assert(std::is_same_v<Target, int64_t>, "only sizes and indices differ");
    return {std::is_pointer_v<Wide> ? Parameter::index_result : Parameter::size, -1};
  } else if constexpr (std::is_pointer_v<Target>) {
    return {Parameter::pointer_array,
            element_type_of<std::remove_const_t<std::remove_pointer_t<Target>>>()};
  } else if constexpr (std::is_pointer_v<Wide>) {
    return {Parameter::pointer, element_type_of<Target>()};
  } else {
    return {Parameter::other, -1};
  }
}

/// The C boundary for whatever is not a plain forward.
cublasStatus_t run_guarded(const WideFunction& function, const Words& words) noexcept;

/// `Names` has the function's `name` and `parameter_names`.
template <class Names, class WideSignature, class NarrowSignature, auto& slot>
struct Widened;

template <class Names, class... Wide, class... Narrow, auto& slot>
struct Widened<Names, cublasStatus_t(Wide...), cublasStatus_t(Narrow...), slot> {
  template <size_t... index>
  static cublasStatus_t unpack(const Words& words, std::index_sequence<index...> /*indices*/) {
    return through(slot, from_word<Narrow>(words[index])...);
  }

  static cublasStatus_t call_narrow(const Words& words) {
    return unpack(words, std::index_sequence_for<Narrow...>());
  }

  static constexpr Parameter parameters[] = {parameter_of<Wide, Narrow>()...};

  static WideFunction describe() {
    return {Names::name, Names::parameter_names, parameters, sizeof...(Wide), call_narrow};
  }

  template <class W, class N>
  static uint64_t size_bits(W argument) {
    if constexpr (parameter_of<W, N>().kind == Parameter::size) {
      return static_cast<uint64_t>(argument);
    } else {
      return parameter_of<W, N>().kind == Parameter::index_result ? ~uint64_t{0} : 0;
    }
  }

  __attribute__((noinline, cold)) static cublasStatus_t call_slowly(Wide... arguments) noexcept {
    return run_guarded(describe(), {to_word(arguments)...});
  }

  static cublasStatus_t call(Wide... arguments) noexcept {
    // A vector's length times its stride has to fit too, so those take a closer look sooner.
    constexpr int safe_bits = is_vector_routine(Names::parameter_names) ? 15 : 31;
    if ((size_bits<Wide, Narrow>(arguments) | ...) >> safe_bits != 0) {
      return call_slowly(arguments...);
    }
    return through(slot, from_word<Narrow>(to_word(arguments))...);
  }
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define CUBLAS_LAZY_WIDE(narrow, names)                   \
  struct Names_##narrow {                                 \
    static constexpr const char* name = #narrow "_64";    \
    static constexpr const char* parameter_names = names; \
  };                                                      \
  using Wide_##narrow =                                   \
      Widened<Names_##narrow, signature_##narrow##_64, signature_##narrow, slot_##narrow>;
// NOLINTEND(bugprone-macro-parentheses)
#include "src/bridge/generated/wide.inc"
#undef CUBLAS_LAZY_WIDE

}  // namespace cublas_lazy::bridge
