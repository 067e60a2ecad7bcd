#include "loader/base/text.hpp"
#include "tests/api/device.hpp"
#include "tests/support/driver_symbols.hpp"

#include <gmock/gmock.h>

namespace cublas_lazy::test {
namespace {

using DriverTable = Device;

TEST_F(DriverTable, EachCallIsTheOneThatTheDriverGivesForItsRelease) {
  if (this_machine().driver_cuda < 11030) GTEST_SKIP() << "the driver is too old to be asked";
  for (DriverSymbol* symbol : driver_symbols()) {
    if (symbol->since() > this_machine().driver_cuda) continue;
    const std::string name = symbol->name();
    void* found = nullptr;
    constexpr int per_thread_default_stream = 2;
    driver::newer::cuGetProcAddress(
        name.substr(0, name.find('_')).c_str(), &found, symbol->since(),
        name.find("_pt") != std::string::npos ? per_thread_default_stream : 0);
    EXPECT_NE(found, nullptr) << name;
    EXPECT_EQ(found, symbol->address()) << name;
  }
}

using BuiltinProperties = Device;

TEST_F(BuiltinProperties, TheUuidIsThatOfTheInstance) {
  cudaDeviceProp properties{};
  cudaUUID_t uuid{};
  ASSERT_EQ(cudaGetDeviceProperties(&properties, 0), cudaSuccess);
  if (driver::newer::cuDeviceGetUuid_v2(&uuid, 0) != cudaSuccess)
    GTEST_SKIP() << "the driver is too old to be asked";
  EXPECT_THAT(properties.uuid.bytes, testing::ElementsAreArray(uuid.bytes));
}

}  // namespace
}  // namespace cublas_lazy::test
