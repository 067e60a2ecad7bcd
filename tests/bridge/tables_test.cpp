// The generator's decisions, and the code that carries them out.
#include <gtest/gtest.h>

#include "loader/base/text.hpp"
#include "src/bridge/runtime/layout.hpp"
#include "src/core/module.hpp"
#include "src/dispatch/wiring.hpp"

namespace cublas_lazy::bridge {
namespace {

TEST(Tables, EveryRouteHasItsCodeAndNoCodeLacksARoute) {
  size_t routes = 0;
  for (const FunctionId id : members(describe_caller().linked)) {
    const Function& entry = function(id);
    EXPECT_EQ(implementations().adapters[id] != nullptr, entry.adapter.majors != 0) << entry.name;
    EXPECT_EQ(implementations().fallbacks[id] != nullptr, entry.fallback.majors != 0) << entry.name;
    routes += entry.adapter.majors != 0 || entry.fallback.majors != 0 ? 1U : 0U;
  }
  EXPECT_GT(routes, 300U);
}

TEST(Tables, Every64BitFunctionHasAFallback) {
  size_t count = 0;
  for (FunctionId id = 0; id < function_count(); ++id) {
    if (!ends_with(function(id).name, "_64")) continue;
    EXPECT_NE(implementations().fallbacks[id], nullptr) << function(id).name;
    ++count;
  }
  EXPECT_EQ(count, 229U + 3U) << "those of 12.0, and grouped GEMM";
}

TEST(Tables, TheLargestStructFitsItsStandIn) {
  for (const Layout& layout : cudaDeviceProp_layouts) EXPECT_LE(layout.size, ForeignStruct::room);
}

}  // namespace
}  // namespace cublas_lazy::bridge
