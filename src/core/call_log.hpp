// cuBLAS's log of calls, as our own backends keep it: a line for each call, with its arguments.
#pragma once

#include <cublas_v2.h>

#include <cstdint>
#include <initializer_list>
#include <type_traits>

namespace cublas_lazy {

struct LoggedArgument {
  enum class Kind { integer, address, other };

  template <class Argument>
  explicit LoggedArgument([[maybe_unused]] const Argument& argument) {
    if constexpr (std::is_pointer_v<Argument>) {
      kind = Kind::address;
      value = reinterpret_cast<intptr_t>(argument);
    } else if constexpr (std::is_integral_v<Argument> || std::is_enum_v<Argument>) {
      kind = Kind::integer;
      value = static_cast<int64_t>(argument);  // NOLINT(bugprone-signed-char-misuse)
    }
  }

  Kind kind = Kind::other;
  int64_t value = 0;
};

/// Or Lt's log, to which the calls of Lt go.
bool is_call_log_on();
void log_call(const char* name, std::initializer_list<LoggedArgument> arguments);

/// A null or empty file means none.
void configure_call_log(bool is_on, bool goes_to_stderr, const char* file);
/// From CUBLAS_LOGINFO_DBG and CUBLAS_LOGDEST_DBG, unless it has been configured.
void configure_call_log_from_environment();

/// As in cuBLAS, a callback turns the log on.
void set_call_log_callback(cublasLogCallback callback);
cublasLogCallback call_log_callback();

}  // namespace cublas_lazy
