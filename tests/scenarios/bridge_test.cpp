// The parts of the bridge that need a handle or a product on a release that cannot run here.
#include <cublas_lazy/cublas_lazy.h>

#include "tests/support/node.hpp"

namespace cublas_lazy::test {
namespace {

class OnCublas10 : public Node {
 protected:
  OnCublas10() {
    search({fake_kit("10.2")});
    set_driver(10020, "7.0");
  }
};

TEST_F(OnCublas10, LtNeverRoundsF32ToF16) {
  EXPECT_EQ(probe({"lt_product:0"})["lt_product"], "0");
  EXPECT_THAT(traced("in_full_precision"), SizeIs(1));
  const Outcome outcome = probe({"lt_product:0 own"});
  EXPECT_EQ(outcome["lt_product"], "15");
  EXPECT_THAT(outcome.err, HasSubstr("would round f32 inputs to f16"));
  EXPECT_THAT(traced("on_tensor_cores"), IsEmpty());
}

TEST_F(OnCublas10, LtKeepsItsTensorCoresForF16) {
  EXPECT_THAT(probe({"lt_product:2", "lt_product:2 own"}).values(), Each("0"));
  EXPECT_THAT(traced("on_tensor_cores"), SizeIs(2));
}

TEST_F(OnCublas10, LtKeepsALargeBatchOffTheTensorCores) {
  EXPECT_THAT(probe({"lt_product:2 batch", "lt_product:2 batch own"}).values(),
              ElementsAre("0", "15"));
  EXPECT_THAT(traced("on_tensor_cores"), IsEmpty());
}

TEST_F(OnCublas10, ALargeBatchGoesInParts) {
  EXPECT_EQ(probe({"create", "large_batches"})["large_batches"], "0");
  EXPECT_THAT(traced("cublasGemmStridedBatchedEx"), SizeIs(3));
}

TEST_F(OnCublas10, AMathModeThatOnlyPermitsIsRememberedAndOneThatPromisesIsRefused) {
  const Outcome outcome =
      probe({"create", "math_mode:3", "math_mode:16", "math_mode:1", "math_mode:2"});
  EXPECT_THAT(outcome.values(), ElementsAre("0", "0 3", "15 3", "0 1", "0 2"));
  EXPECT_THAT(outcome.err, HasSubstr("CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION"));
}

TEST_F(OnCublas10, AHintLastsAsLongAsItsHandle) {
  // The fake gives every handle the same address.
  const Outcome outcome =
      probe({"create", "set_workspace", "sm_count:8", "sm_count", "destroy", "create", "sm_count"});
  EXPECT_THAT(outcome.values(), ElementsAre("0", "0", "0 8", "0 8", "0", "0", "0 0"));
  EXPECT_THAT(traced("cublasDestroy_v2"), SizeIs(1));
  EXPECT_EQ(outcome.err, "");
}

using Disabling = Node;

TEST_F(Disabling, ASetterTakesItsGetterAlong) {
  search({fake_kit("12.4")});
  environment["CUBLAS_LAZY_DISABLE"] = "cublasSetSmCountTarget";
  EXPECT_EQ(probe({"create", "sm_count:8"})["sm_count"], "0 8");
  EXPECT_THAT(traced("cublasGetSmCountTarget"), IsEmpty());
}

TEST_F(Disabling, WhatAFallbackIsBuiltFromTakesItAway) {
  search({fake_kit("11.8")});
  environment["CUBLAS_LAZY_BACKEND"] = "vendor";
  const std::vector<std::string> question{"service:cublasSgemmGroupedBatched"};
  EXPECT_EQ(probe(question)["service"], std::to_string(CUBLAS_LAZY_SERVICE_FALLBACK));
  environment["CUBLAS_LAZY_DISABLE"] = "cublasSgemmBatched";
  EXPECT_EQ(probe(question)["service"], std::to_string(CUBLAS_LAZY_SERVICE_MISSING));
}

}  // namespace
}  // namespace cublas_lazy::test
