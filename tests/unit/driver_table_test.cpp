#include <gtest/gtest.h>

#include "loader/base/text.hpp"
#include "tests/support/driver_symbols.hpp"
#include "tests/support/files.hpp"

namespace cublas_lazy::test {
namespace {

// NVIDIA's runtime looks up its driver's functions by name, all but a few very old ones.
TEST(DriverTable, DatesEachCallAsTheRuntimeOf10_1Does) {
  const std::string runtime =
      read_file(fs::path(CUBLAS_LAZY_TEST_KITS) / "10.1/lib/libcudart.so.10.1");
  if (runtime.empty()) GTEST_SKIP() << "the real kits are not fetched; tools/test does that";
  const std::string_view since_cuda_4[] = {"cuMemsetD32Async", "cuModuleLoadDataEx",
                                           "cuCtxPushCurrent_v2", "cuCtxPopCurrent_v2"};
  for (const DriverSymbol* symbol : driver_symbols()) {
    const std::string name = symbol->name();
    const bool is_in_10_1 =
        contains(since_cuda_4, name) || runtime.find(name + '\0') != std::string::npos;
    EXPECT_EQ(symbol->since() <= 10010, is_in_10_1) << name;
  }
  EXPECT_GT(driver_symbols().size(), 90U);
}

}  // namespace
}  // namespace cublas_lazy::test
