// The calls that steer the log of calls.
#include "src/blas/api/api.hpp"
#include "src/core/call_log.hpp"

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

}  // namespace

void add_logger_functions(FunctionTable& table) {
  CUBLAS_LAZY_ADD(table, cublasLoggerConfigure, configure_logger);
  CUBLAS_LAZY_ADD(table, cublasSetLoggerCallback, set_logger_callback);
  CUBLAS_LAZY_ADD(table, cublasGetLoggerCallback, get_logger_callback);
}

}  // namespace cublas_lazy::blas
