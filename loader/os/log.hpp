// The library's own log. It holds no lock and no open file, so it is safe after fork and at exit.
#pragma once

#include <string>
#include <string_view>

namespace cublas_lazy {

enum class LogLevel { trace, debug, info, warn, error, critical, off };

/// Only the first call has an effect. An empty `file_pattern` means stderr.
void configure_log(LogLevel level, const std::string& file_pattern);

/// For a process that decides on behalf of another, which the log and the report then name.
void speak_for_process(long id);
long process_spoken_for();

/// Writes `message` unless it has been written there before, by any module.
void log_once(LogLevel level, std::string_view message) noexcept;

/// The same for messages that vary in detail: one is written for each `topic`.
void log_once(LogLevel level, std::string_view topic, std::string_view message) noexcept;

}  // namespace cublas_lazy
