// What the driver says of this machine. The product has no part in it, so a fault of the product
// cannot turn a test into a skip.
#pragma once

#include <cstddef>
#include <string>

namespace cublas_lazy::test {

struct Machine {
  bool has_driver = false;
  int driver_status = 0;
  int driver_cuda = 0;  ///< As CUDA_VERSION is numbered.

  // Of the first GPU.
  int capability = 0;  ///< 90 for 9.0, and 0 if there is no GPU.
  size_t memory = 0;

  /// Each gives the reason for a skip, or nothing.
  std::string lacks_gpu() const;
  std::string lacks_memory(size_t gigabytes) const;
  /// For a kit such as "11.8", by NVIDIA's compatibility rules.
  std::string cannot_run(const std::string& kit) const;
};

/// Must first be called before this process starts CUDA.
const Machine& this_machine();

}  // namespace cublas_lazy::test

/// For a test or a fixture's SetUp. Takes one of the reasons above.
#define SKIP_IF_MACHINE(lack)                                                               \
  if (const std::string reason = ::cublas_lazy::test::this_machine().lack; !reason.empty()) \
  GTEST_SKIP() << reason
