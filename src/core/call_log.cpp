#include "src/core/call_log.hpp"

#include <charconv>
#include <vector>

#include "loader/base/text.hpp"
#include "loader/os/log.hpp"
#include "loader/os/os.hpp"
#include "loader/os/shared.hpp"
#include "src/core/log_file.hpp"
#include "src/core/lt_log.hpp"

namespace cublas_lazy {
namespace {

struct CallLog {
  std::atomic<bool> is_configured{false};
  std::atomic<bool> is_on{false};
  std::atomic<bool> goes_to_stderr{false};
  std::atomic<cublasLogCallback> callback{nullptr};
  LogFile file;
};

Shared<CallLog> shared_call_log("call log");

std::string text_of(const LoggedArgument& argument) {
  if (argument.kind == LoggedArgument::Kind::integer) return concat(argument.value);
  if (argument.kind == LoggedArgument::Kind::other) return "_";
  char digits[16];
  const auto address = static_cast<uint64_t>(argument.value);
  return "0x" + std::string(digits, std::to_chars(digits, std::end(digits), address, 16).ptr);
}

}  // namespace

bool is_call_log_on() { return shared_call_log.get().is_on || is_lt_log_on(); }

void log_call(const char* name, std::initializer_list<LoggedArgument> arguments) {
  // The callback may well call cuBLAS.
  static thread_local bool is_in_callback = false;
  if (is_in_callback || !starts_with(name, "cublas")) return;
  std::vector<std::string> words;
  for (const LoggedArgument& argument : arguments) words.push_back(text_of(argument));
  const std::string listed = join(words, ", ");
  if (starts_with(name, "cublasLt")) {
    if (std::string_view(name) == "cublasLtMatmul") log_for_lt(LtLevel::product, name, listed);
    return log_for_lt(LtLevel::call, name, listed);
  }

  CallLog& log = shared_call_log.get();
  if (!log.is_on) return;
  const std::string line = concat("I! cublas_lazy: ", name, "(", listed, ")\n");
  log.file.append(line);
  if (log.goes_to_stderr) os::write_to_stderr(line);
  if (const cublasLogCallback callback = log.callback) {
    is_in_callback = true;
    callback(line.c_str());
    is_in_callback = false;
  }
}

void configure_call_log(bool is_on, bool goes_to_stderr, const char* file) {
  CallLog& log = shared_call_log.get();
  const std::string path = is_on && file != nullptr ? file : "";
  if (const std::string error = log.file.set(path); !error.empty()) {
    log_once(LogLevel::warn, concat("calls cannot be logged to ", path, ": ", error));
    log.file.set("");
  }
  log.goes_to_stderr = goes_to_stderr;
  log.is_on = is_on;
  log.is_configured = true;
}

void configure_call_log_from_environment() {
  if (shared_call_log.get().is_configured.exchange(true) ||
      os::environment("CUBLAS_LOGINFO_DBG") != "1")
    return;
  const std::string place = os::environment("CUBLAS_LOGDEST_DBG");
  const bool is_stream = place == "stdout" || place == "stderr";
  configure_call_log(true, is_stream, is_stream ? nullptr : place.c_str());
}

void set_call_log_callback(cublasLogCallback callback) {
  CallLog& log = shared_call_log.get();
  log.callback = callback;
  if (callback != nullptr) log.is_on = true;
}

cublasLogCallback call_log_callback() { return shared_call_log.get().callback; }

}  // namespace cublas_lazy
