// The log of calls.
#include <gmock/gmock.h>

#include <fstream>
#include <random>

#include "tests/api/device.hpp"

namespace cublas_lazy::test {
namespace {

class Logger : public Device {
 protected:
  static constexpr cublasStatus_t success = CUBLAS_STATUS_SUCCESS;

  void TearDown() override {
    if (handle == nullptr) return;
    cublasLoggerConfigure(0, 0, 0, nullptr);
    cublasSetLoggerCallback(nullptr);
    Device::TearDown();
  }

  void scale_nothing() {
    const float two = 2;
    ASSERT_EQ(cublasSscal(handle, 0, &two, nullptr, 1), success);
  }
};

TEST_F(Logger, ACallbackHearsOfCallsUntilItIsTurnedOff) {
  static std::string heard;
  const cublasLogCallback listen = [](const char* message) { heard += message; };
  cublasLogCallback current = nullptr;
  ASSERT_EQ(cublasSetLoggerCallback(listen), success);
  ASSERT_EQ(cublasGetLoggerCallback(&current), success);
  EXPECT_EQ(current, listen);
  scale_nothing();
  EXPECT_THAT(heard, testing::HasSubstr("cublasSscal_v2("));
  ASSERT_EQ(cublasLoggerConfigure(0, 0, 0, nullptr), success);
  heard.clear();
  scale_nothing();
  EXPECT_EQ(heard, "");
}

TEST_F(Logger, AFileGetsThem) {
  const std::string path =
      testing::TempDir() + "cublas_calls_" + std::to_string(std::random_device()());
  ASSERT_EQ(cublasLoggerConfigure(1, 0, 0, path.c_str()), success);
  scale_nothing();
  ASSERT_EQ(cublasLoggerConfigure(0, 0, 0, nullptr), success);
  std::string text;
  std::getline(std::ifstream(path), text, '\0');
  std::remove(path.c_str());
  EXPECT_THAT(text, testing::HasSubstr("cublasSscal_v2("));
}

TEST_F(Logger, AFileThatCannotBeWrittenStopsNothing) {
  EXPECT_EQ(cublasLoggerConfigure(1, 0, 0, "/no/such/folder/calls"), success);
  scale_nothing();
}

}  // namespace
}  // namespace cublas_lazy::test
