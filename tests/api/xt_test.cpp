// Xt's handle. Its routines are in tests/agreement.
#include <cublasXt.h>

#include "tests/api/device.hpp"

namespace cublas_lazy::test {
namespace {

class Xt : public Device {
 protected:
  static constexpr cublasStatus_t success = CUBLAS_STATUS_SUCCESS;
  static constexpr cublasStatus_t invalid = CUBLAS_STATUS_INVALID_VALUE;

  void SetUp() override {
    Device::SetUp();
    if (handle == nullptr) return;
    ASSERT_EQ(cublasXtCreate(&xt), success);
  }

  void TearDown() override {
    if (xt == nullptr) return;
    EXPECT_EQ(cublasXtDestroy(xt), success);
    Device::TearDown();
  }

  cublasXtHandle_t xt = nullptr;
};

TEST_F(Xt, SettingsStartAsInCublasAndKeepOnlyValidValues) {
  int side = 0;
  ASSERT_EQ(cublasXtGetBlockDim(xt, &side), success);
  EXPECT_EQ(side, 1024);
  EXPECT_EQ(cublasXtSetBlockDim(xt, 7), success);
  EXPECT_EQ(cublasXtSetBlockDim(xt, 0), invalid);
  ASSERT_EQ(cublasXtGetBlockDim(xt, &side), success);
  EXPECT_EQ(side, 7);

  cublasXtPinnedMemMode_t pinning = CUBLASXT_PINNING_ENABLED;
  ASSERT_EQ(cublasXtGetPinningMemMode(xt, &pinning), success);
  EXPECT_EQ(pinning, CUBLASXT_PINNING_DISABLED);
  EXPECT_EQ(cublasXtSetPinningMemMode(xt, CUBLASXT_PINNING_ENABLED), success);
  ASSERT_EQ(cublasXtGetPinningMemMode(xt, &pinning), success);
  EXPECT_EQ(pinning, CUBLASXT_PINNING_ENABLED);
  EXPECT_EQ(cublasXtSetCpuRatio(xt, CUBLASXT_GEMM, CUBLASXT_FLOAT, 0), success);
  EXPECT_EQ(cublasXtSetCpuRatio(xt, CUBLASXT_SYRK, CUBLASXT_FLOAT, 0), CUBLAS_STATUS_NOT_SUPPORTED);
  EXPECT_EQ(cublasXtSetCpuRatio(xt, CUBLASXT_ROUTINE_MAX, CUBLASXT_FLOAT, 0), invalid);
}

TEST_F(Xt, NothingIsComputedUntilADeviceIsSelected) {
  const float two = 2;
  float c = 1;
  const auto multiply = [&] {
    return cublasXtSgemm(xt, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &two, &two, 1, &two, 1, &two, &c,
                         1);
  };
  int device = 1 << 20;
  EXPECT_EQ(multiply(), CUBLAS_STATUS_NOT_INITIALIZED);
  // After a selection that failed, NVIDIA's Xt crashes in the next.
  if (is_ours()) {
    EXPECT_EQ(cublasXtDeviceSelect(xt, 1, &device), invalid);
  }
  device = 0;
  ASSERT_EQ(cublasXtDeviceSelect(xt, 1, &device), success);
  EXPECT_EQ(cublasXtDeviceSelect(xt, 1, &device), invalid);
  EXPECT_EQ(multiply(), success);
  EXPECT_EQ(c, 10);
}

}  // namespace
}  // namespace cublas_lazy::test
