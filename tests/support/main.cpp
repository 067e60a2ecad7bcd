// GoogleTest's main, with skips that tools/checks/skips.py can hold against its list.
#include <gmock/gmock.h>

#include <cstdio>

namespace {

constexpr int skip_status = 77;

struct SkipPrinter : testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (result.skipped()) std::printf("skipped: %s\n", result.message());
  }
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  tests.listeners().Append(new SkipPrinter);
  if (const int status = RUN_ALL_TESTS(); status != 0) return status;
  const int skipped = tests.skipped_test_count();
  return skipped > 0 && skipped == tests.test_to_run_count() ? skip_status : 0;
}
