// What NVIDIA's releases are called, and which drivers and GPUs each can run on.
#pragma once

#include "loader/base/version.hpp"

namespace cublas_lazy {

constexpr Version oldest_toolkit{10, 1};
constexpr int oldest_caller_major = 11;
constexpr int newest_known_major = 13;

/// The CUDA toolkit that shipped a cuBLAS release; the two are numbered apart.
Version toolkit_of_cublas(const Version& cublas);

struct DriverNeed {
  Version cuda;     ///< The least CUDA version that the driver must report.
  Version release;  ///< The same as a driver release, such as 450.80.
};
DriverNeed driver_need(const Version& toolkit);

/// The driver branch that first reported a CUDA version, or 0 if it is unknown.
int driver_branch(const Version& cuda);

enum class GpuSupport {
  native,
  too_old,
  needs_compiling,  ///< Newer than the toolkit: the driver must compile its PTX, for minutes.
};
GpuSupport gpu_support(const Version& toolkit, const Version& capability);

}  // namespace cublas_lazy
