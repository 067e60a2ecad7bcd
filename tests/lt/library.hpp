// An Lt to test: ours, or NVIDIA's of this build's release loaded beside it. Memory always comes
// from our runtime, whose context NVIDIA's Lt shares.
#pragma once

#include <cublasLt.h>

#include "src/blas/lt/attributes.hpp"
#include "tests/api/device.hpp"

namespace cublas_lazy::test {

using namespace lt;

enum class Whose { ours, nvidias };

/// Null if its file is not there.
void* nvidias_function(const char* name);

/// A function of the Lt that `whose` names.
#define LT(name)         \
  (whose == Whose::ours  \
       ? &cublasLt##name \
       : reinterpret_cast<decltype(&cublasLt##name)>(nvidias_function("cublasLt" #name)))

constexpr auto success = CUBLAS_STATUS_SUCCESS;
constexpr auto invalid = CUBLAS_STATUS_INVALID_VALUE;
constexpr auto unsupported = CUBLAS_STATUS_NOT_SUPPORTED;

int number_in(const char* variable, int otherwise);

class OnEitherLt : public Device, public testing::WithParamInterface<Whose> {
 protected:
  void SetUp() override;
  void TearDown() override;

  const Whose whose = GetParam();
  cublasLtHandle_t lt_handle = nullptr;
};

#define ON_EITHER_LT(suite)                                            \
  INSTANTIATE_TEST_SUITE_P(Ours, suite, testing::Values(Whose::ours)); \
  INSTANTIATE_TEST_SUITE_P(Nvidia, suite, testing::Values(Whose::nvidias))

}  // namespace cublas_lazy::test
