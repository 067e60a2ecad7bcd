// Why a node cannot use its GPUs, in words that name the cause.
#pragma once

#include <string>

#include "loader/facts/facts.hpp"

namespace cublas_lazy {

/// The driver and the runtime share these numbers.
namespace driver_status {
constexpr int out_of_memory = 2;
constexpr int not_initialized = 3;
constexpr int shut_down = 4;
constexpr int stub = 34;
constexpr int insufficient_driver = 35;
constexpr int no_device = 100;
constexpr int shared_object_init_failed = 303;
constexpr int symbol_not_found = 500;
constexpr int not_supported = 801;
constexpr int system_not_ready = 802;
constexpr int driver_mismatch = 803;
constexpr int no_forward_compatibility = 804;
constexpr int unknown = 999;
}  // namespace driver_status

struct DriverFault {
  int status = 0;  ///< What NVIDIA's runtime would return; 0 if there is no fault.
  std::string cause;
  std::string advice;
};

DriverFault explain_driver_status(int status);
DriverFault driver_fault(const Driver& driver);

/// "535", or "a driver for CUDA 13.4" where the release is unknown.
std::string driver_name(const Driver& driver);

}  // namespace cublas_lazy
