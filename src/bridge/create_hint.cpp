// cublasCreate's statuses say little, so a failure gets a message with the likely cause.
#include "loader/base/text.hpp"
#include "loader/discover/driver_probe.hpp"
#include "loader/facts/describe.hpp"
#include "loader/facts/driver_status.hpp"
#include "loader/os/log.hpp"
#include "src/bridge/bridge.hpp"
#include "src/bridge/native.hpp"
#include "src/core/module.hpp"

namespace cublas_lazy::bridge {
namespace {

std::string likely_cause(const Driver& driver) {
  if (const int status = current_driver_status(driver); status != 0) {
    const DriverFault fault = explain_driver_status(status);
    return concat(fault.cause, ". ", fault.advice);
  }
  constexpr size_t mebibyte = size_t{1} << 20;
  constexpr size_t plenty = 1024 * mebibyte;
  const std::optional<os::Memory> memory = gpu_memory(driver);
  if (!memory) {
    return "the driver could not give it a context. The GPU's memory is probably full, or the GPU "
           "is "
           "in exclusive mode; nvidia-smi lists its users";
  }
  const std::string amount =
      concat(memory->available / mebibyte, " of ", memory->total / mebibyte, " MiB free");
  if (memory->available < plenty) {
    return concat("the GPU's memory is nearly full (", amount, "); nvidia-smi lists its users");
  }
  return concat("the GPU has ", amount, ", so look for an earlier CUDA error in this process");
}

cublasStatus_t create(cublasHandle_t* handle) {
  const auto status = call_native<cublasStatus_t>("cublasCreate_v2", handle);
  if (status != CUBLAS_STATUS_SUCCESS && handle != nullptr) {
    const Report& report = chooser().current();
    const std::string topic =
        concat("cublasCreate of ", describe(*report.chosen(Component::cublas)), " failed with ",
               status_name(status));
    log_once(LogLevel::error, topic, concat(topic, ": ", likely_cause(report.facts.driver)));
  }
  return status;
}

}  // namespace

void add_create_with_hint(FunctionTable& table) { CUBLAS_LAZY_ADD(table, cublasCreate_v2, create); }

}  // namespace cublas_lazy::bridge
