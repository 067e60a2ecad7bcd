#include "src/core/lt_log.hpp"

#include <algorithm>
#include <cstdlib>

#include "loader/base/text.hpp"
#include "loader/os/os.hpp"
#include "loader/os/shared.hpp"
#include "src/core/log_file.hpp"

namespace cublas_lazy {
namespace {

struct LtLog {
  std::atomic<bool> is_configured{false};
  std::atomic<bool> is_disabled{false};
  std::atomic<int> mask{0};
  std::atomic<cublasLtLoggerCallback_t> callback{nullptr};
  std::atomic<std::FILE*> stream{nullptr};
  LogFile file;
};

Shared<LtLog> shared_lt_log("Lt log");

void write_lt_line(LtLog& log, const std::string& line) {
  if (std::FILE* stream = log.stream; stream != nullptr && stream != stdout) {
    std::fputs(line.c_str(), stream);
    std::fflush(stream);
  } else if (!log.file.append(line) && log.callback == nullptr) {
    os::write_to_stderr(line);
  }
}

}  // namespace

bool is_lt_log_on() {
  const LtLog& log = shared_lt_log.get();
  return log.mask != 0 && !log.is_disabled;
}

void log_for_lt(LtLevel level, const char* function_name, const std::string& message) {
  // The callback may well call Lt.
  static thread_local bool is_in_callback = false;
  LtLog& log = shared_lt_log.get();
  const int number = static_cast<int>(level);
  if (is_in_callback || !is_lt_log_on() || (log.mask >> (number - 1) & 1) == 0) return;
  const char* word = level == LtLevel::error     ? "Error"
                     : level == LtLevel::product ? "Trace"
                                                 : "Api";
  write_lt_line(log, concat("[cublas_lazy][", word, "][", function_name, "] ", message, "\n"));
  if (const cublasLtLoggerCallback_t callback = log.callback) {
    is_in_callback = true;
    callback(number, function_name, message.c_str());
    is_in_callback = false;
  }
}

void configure_lt_log_from_environment() {
  if (shared_lt_log.get().is_configured.exchange(true)) return;
  const auto number_in = [](const char* variable) {
    return static_cast<int>(std::strtol(os::environment(variable).c_str(), nullptr, 10));
  };
  set_lt_log_level(number_in("CUBLASLT_LOG_LEVEL"));
  if (const int mask = number_in("CUBLASLT_LOG_MASK")) set_lt_log_mask(mask);
  if (const std::string path = os::environment("CUBLASLT_LOG_FILE");
      is_lt_log_on() && !path.empty())
    set_lt_log_file(path);
}

void set_lt_log_mask(int mask) {
  shared_lt_log.get().mask = mask;
  shared_lt_log.get().is_configured = true;
}

void set_lt_log_level(int level) { set_lt_log_mask((1 << std::clamp(level, 0, 5)) - 1); }

void disable_lt_log_for_good() { shared_lt_log.get().is_disabled = true; }

void set_lt_log_callback(cublasLtLoggerCallback_t callback) {
  shared_lt_log.get().callback = callback;
}

void set_lt_log_stream(std::FILE* stream) { shared_lt_log.get().stream = stream; }

std::string set_lt_log_file(const std::string& path) {
  LtLog& log = shared_lt_log.get();
  std::string error = path.empty() ? "its name is empty" : log.file.set(path);
  if (error.empty()) log.stream = nullptr;
  return error;
}

}  // namespace cublas_lazy
