#include "loader/os/log.hpp"

#include <array>
#include <atomic>
#include <memory>

#include "loader/base/file_pattern.hpp"
#include "loader/base/text.hpp"
#include "loader/os/os.hpp"
#include "loader/os/published.hpp"
#include "loader/os/shared.hpp"
#include "loader/os/threads.hpp"

// We format no floating-point numbers, and fmt's code for them would need libm.
#define FMT_USE_FLOAT 0
#define FMT_USE_DOUBLE 0
#define FMT_USE_LONG_DOUBLE 0

// Our copies get namespaces of their own, so no link can merge them with the program's.
#define spdlog cublas_lazy_spdlog
#define fmt cublas_lazy_fmt
#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/sink.h>

namespace cublas_lazy {
namespace {

static_assert(static_cast<int>(LogLevel::warn) == spdlog::level::warn &&
              static_cast<int>(LogLevel::off) == spdlog::level::off);

/// Writes each line with one system call, so that threads and ranks can share a file.
class LineSink final : public spdlog::sinks::sink {
 public:
  explicit LineSink(std::string file_pattern) : file_pattern_(std::move(file_pattern)) {}

  void log(const spdlog::details::log_msg& message) override {
    if (!file_pattern_.empty()) {
      const std::string path =
          expand_file_pattern(file_pattern_, process_spoken_for(), os::host_name());
      const std::string line =
          format(concat("[%Y-%m-%d %T.%e] [", process_spoken_for(), "] [%l] %n: %v"), message);
      const std::string error = os::append_to_file(path, line);
      if (error.empty()) return;
      if (!has_complained_.exchange(true)) {
        os::write_to_stderr(concat("cublas_lazy: CUBLAS_LAZY_LOG_FILE: cannot write ",
                                   printable(path), ": ", error, "; logging to stderr.\n"));
      }
    }
    os::write_to_stderr(format("%n: %v", message));
  }
  void flush() override {}
  void set_pattern(const std::string& /*pattern*/) override {}
  void set_formatter(std::unique_ptr<spdlog::formatter> /*formatter*/) override {}

 private:
  // A formatter caches the time, so sharing one would take a lock.
  static std::string format(const std::string& pattern, const spdlog::details::log_msg& message) {
    spdlog::memory_buf_t line;
    spdlog::pattern_formatter(pattern).format(message, line);
    return {line.data(), line.size()};
  }

  std::string file_pattern_;
  std::atomic<bool> has_complained_{false};
};

std::unique_ptr<spdlog::logger> make_logger(LogLevel level, const std::string& file_pattern) {
  auto logger =
      std::make_unique<spdlog::logger>("cublas_lazy", std::make_shared<LineSink>(file_pattern));
  logger->set_level(static_cast<spdlog::level::level_enum>(level));
  return logger;
}

Published<spdlog::logger> configured_logger;
std::atomic<long> other_process{0};

// Room for a message about every function, and more.
Shared<std::array<std::atomic<size_t>, 4096>> shared_topics("log topics");

/// Modules that log to one place say a thing once between them.
std::atomic<size_t> hash_of_destination{0};

bool is_new(std::string_view topic) {
  const size_t hash = (std::hash<std::string_view>()(topic) ^ hash_of_destination) | 1U;
  auto& topics_seen = shared_topics.get();
  for (size_t step = 0; step < topics_seen.size(); ++step) {
    size_t seen = 0;
    std::atomic<size_t>& cell = topics_seen[((hash >> 1U) + step) % topics_seen.size()];
    if (cell.compare_exchange_strong(seen, hash)) return true;
    if (seen == hash) return false;
  }
  return false;
}

}  // namespace

void configure_log(LogLevel level, const std::string& file_pattern) {
  configured_logger.get_or_make([&] {
    hash_of_destination = std::hash<std::string>()(file_pattern);
    return make_logger(level, file_pattern);
  });
}

void speak_for_process(long id) { other_process = id; }

long process_spoken_for() { return other_process != 0 ? other_process.load() : os::process_id(); }

void log_once(LogLevel level, std::string_view message) noexcept {
  log_once(level, message, message);
}

void log_once(LogLevel level, std::string_view topic, std::string_view message) noexcept {
  try {
    spdlog::logger* logger = configured_logger.get();
    const auto spdlog_level = static_cast<spdlog::level::level_enum>(level);
    if (logger == nullptr || !logger->should_log(spdlog_level) || !is_new(topic)) return;
    const std::string line = printable(message) + (ends_with(message, ".") ? "" : ".");
    // Formatting the time takes a lock of the C library.
    const os::ForkGuard guard;
    logger->log(spdlog_level, spdlog::string_view_t(line));
  } catch (...) {
    os::write_to_stderr("cublas_lazy: out of memory while logging.\n");
  }
}

}  // namespace cublas_lazy
