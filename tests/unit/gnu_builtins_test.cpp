// What MSVC gets in place of the overflow checks, beside this compiler's own.
#include "loader/base/gnu_builtins.hpp"

#include <gtest/gtest.h>

namespace cublas_lazy::test {
namespace {

template <class Integer>
std::vector<Integer> edges() {
  std::vector<Integer> values;
  for (const unsigned bit : {0U, 1U, 16U, 31U, 32U, 62U, 63U}) {
    for (const uint64_t step : {0U, 1U, 2U}) {
      const uint64_t value = (uint64_t{1} << bit) + step - 1;
      values.insert(values.end(), {static_cast<Integer>(value), static_cast<Integer>(0 - value)});
    }
  }
  return values;
}

template <class Left, class Right, class Result>
void expect_agreement() {
  for (const Left left : edges<Left>()) {
    for (const Right right : edges<Right>()) {
      std::pair<bool, Result> ours;
      std::pair<bool, Result> theirs;
      ours.first = gnu_builtins::mul_overflow(left, right, &ours.second);
      theirs.first = __builtin_mul_overflow(left, right, &theirs.second);
      ASSERT_EQ(ours, theirs) << left << " * " << right;
      ours.first = gnu_builtins::add_overflow(left, right, &ours.second);
      theirs.first = __builtin_add_overflow(left, right, &theirs.second);
      ASSERT_EQ(ours, theirs) << left << " + " << right;
    }
  }
}

TEST(OverflowChecksForMsvc, AgreeWithTheCompilersOwn) {
  expect_agreement<int64_t, int64_t, int64_t>();
  expect_agreement<size_t, size_t, size_t>();
  expect_agreement<int64_t, int64_t, size_t>();
  expect_agreement<int64_t, size_t, size_t>();
  expect_agreement<size_t, int, int64_t>();
  expect_agreement<int64_t, int, int>();
}

}  // namespace
}  // namespace cublas_lazy::test
