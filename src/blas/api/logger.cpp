// The calls that steer the log of calls, and Lt's log.
#include "src/blas/api/api.hpp"
#include "src/core/call_log.hpp"
#include "src/core/lt_log.hpp"

namespace cublas_lazy::blas {
namespace {

/// A program's stdout is its own, so what is asked for there goes to stderr.
cublasStatus_t configure_logger(int is_on, int to_stdout, int to_stderr, const char* file) {
  configure_call_log(is_on != 0, to_stdout != 0 || to_stderr != 0, file);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t set_logger_callback(cublasLogCallback callback) {
  set_call_log_callback(callback);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t get_logger_callback(cublasLogCallback* callback) {
  require_blas_output(static_cast<const void*>(callback));
  *callback = call_log_callback();
  return CUBLAS_STATUS_SUCCESS;
}

template <auto set, class... Values>
cublasStatus_t set_for_lt(Values... values) {
  set(values...);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t set_lt_level(int level) {
  require(level >= 0, CUBLAS_STATUS_INVALID_VALUE, "the level is negative");
  return set_for_lt<set_lt_log_level>(level);
}

cublasStatus_t open_lt_file(const char* path) {
  const std::string error = path != nullptr ? set_lt_log_file(path) : "its name is null";
  if (!error.empty()) reject(CUBLAS_STATUS_INVALID_VALUE, "the file cannot be written", error);
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

void add_logger_functions(FunctionTable& table) {
  CUBLAS_LAZY_ADD(table, cublasLoggerConfigure, configure_logger);
  CUBLAS_LAZY_ADD(table, cublasSetLoggerCallback, set_logger_callback);
  CUBLAS_LAZY_ADD(table, cublasGetLoggerCallback, get_logger_callback);
  CUBLAS_LAZY_ADD(table, cublasLtLoggerSetCallback, set_for_lt<set_lt_log_callback>);
  CUBLAS_LAZY_ADD(table, cublasLtLoggerSetFile, set_for_lt<set_lt_log_stream>);
  CUBLAS_LAZY_ADD(table, cublasLtLoggerOpenFile, open_lt_file);
  CUBLAS_LAZY_ADD(table, cublasLtLoggerSetLevel, set_lt_level);
  CUBLAS_LAZY_ADD(table, cublasLtLoggerSetMask, set_for_lt<set_lt_log_mask>);
  CUBLAS_LAZY_ADD(table, cublasLtLoggerForceDisable, set_for_lt<disable_lt_log_for_good>);
}

}  // namespace cublas_lazy::blas
