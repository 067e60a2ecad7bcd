// Gives a routine the signatures of its entry points. Their arguments convert to its own.
#pragma once

#include "src/blas/api/arguments.hpp"
#include "src/core/function_table.hpp"

namespace cublas_lazy::blas {

template <Type type, auto routine, class... Arguments>
cublasStatus_t on_handle(cublasHandle_t handle, Arguments... arguments) {
  routine(Call(state_of(handle), type), arguments...);
  return CUBLAS_STATUS_SUCCESS;
}

/// A size that has no sign, and so may be too large for an Index.
inline Index from_xt(size_t size) {
  require(size <= size_t{all_diagonals}, CUBLAS_STATUS_INVALID_VALUE, "a size is too large");
  return static_cast<Index>(size);
}

template <class Argument>
Argument from_xt(Argument argument) {
  return argument;
}

template <Type type, auto routine, class... Arguments>
cublasStatus_t on_xt_handle(cublasXtHandle_t handle, Arguments... arguments) {
  Call call({}, type);
  call.tiling = tiling_of(handle);
  routine(call, from_xt(arguments)...);
  return CUBLAS_STATUS_SUCCESS;
}

/// How the legacy API names a mode.
class Letter {
 public:
  explicit Letter(char letter) : letter_(letter) {}

  operator Operation() const { return Operation(index_in("NTC")); }
  operator FillMode() const { return FillMode(index_in("LU")); }
  operator DiagonalType() const { return DiagonalType(index_in("NU")); }
  operator SideMode() const { return SideMode(index_in("LR")); }

 private:
  int index_in(std::string_view choices) const;

  char letter_;
};

/// The legacy API passes scalars by value.
template <class Argument>
auto from_legacy(const Argument& argument) {
  if constexpr (std::is_same_v<Argument, char>) {
    return Letter(argument);
  } else if constexpr (std::is_floating_point_v<Argument> || std::is_class_v<Argument>) {
    return &argument;
  } else {
    return argument;
  }
}

template <Type type, auto routine, class Result, class... Arguments>
Result on_hidden_handle(Arguments... arguments) {
  if constexpr (std::is_void_v<Result>) {
    routine(Call(legacy_state(), type), from_legacy(arguments)...);
  } else {
    Result result{};
    routine(Call(legacy_state(), type), from_legacy(arguments)..., &result);
    return result;
  }
}

/// By the letter in a routine's name.
constexpr Type type_named(std::string_view letter) {
  return letter == "S"   ? Type::f32
         : letter == "D" ? Type::f64
         : letter == "C" ? Type::c32
                         : Type::c64;
}

// Each takes the letter of the type, the name without "cublas", and the routine. They add to
// `table`.
#define CUBLAS_LAZY_32_BIT(T, name, ...) \
  CUBLAS_LAZY_ADD(table, cublas##name, on_handle<type_named(#T), __VA_ARGS__>)
#define CUBLAS_LAZY_PLAIN(T, name, ...) \
  CUBLAS_LAZY_ADD_WITH_64(table, cublas##name, on_handle<type_named(#T), __VA_ARGS__>)
#define CUBLAS_LAZY_V2(T, name, ...) CUBLAS_LAZY_PLAIN(T, name##_v2, __VA_ARGS__)
#define CUBLAS_LAZY_LEGACY(T, name, ...) \
  CUBLAS_LAZY_ADD(table, cublas##name, on_hidden_handle<type_named(#T), __VA_ARGS__>)
#define CUBLAS_LAZY_XT(T, name, ...) \
  CUBLAS_LAZY_ADD(table, cublasXt##name, on_xt_handle<type_named(#T), __VA_ARGS__>)
#define CUBLAS_LAZY_V2_AND_LEGACY(T, name, ...) \
  CUBLAS_LAZY_V2(T, name, __VA_ARGS__);         \
  CUBLAS_LAZY_LEGACY(T, name, __VA_ARGS__)

// Each takes one of those, the name without the letter, and the routine.
#define CUBLAS_LAZY_REAL(FORM, name, ...)      \
  CUBLAS_LAZY_##FORM(S, S##name, __VA_ARGS__); \
  CUBLAS_LAZY_##FORM(D, D##name, __VA_ARGS__)
#define CUBLAS_LAZY_COMPLEX(FORM, name, ...)   \
  CUBLAS_LAZY_##FORM(C, C##name, __VA_ARGS__); \
  CUBLAS_LAZY_##FORM(Z, Z##name, __VA_ARGS__)
#define CUBLAS_LAZY_ALL_TYPES(FORM, name, ...) \
  CUBLAS_LAZY_REAL(FORM, name, __VA_ARGS__);   \
  CUBLAS_LAZY_COMPLEX(FORM, name, __VA_ARGS__)

}  // namespace cublas_lazy::blas
