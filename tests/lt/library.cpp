#include "tests/lt/library.hpp"

#include <dlfcn.h>

namespace cublas_lazy::test {

void* nvidias_function(const char* name) {
  static void* const file = dlopen(CUBLAS_LAZY_OWN_LT, RTLD_NOW);
  return file != nullptr ? dlsym(file, name) : nullptr;
}

int number_in(const char* variable, int otherwise) {
  const char* value = std::getenv(variable);
  return value != nullptr ? std::stoi(value) : otherwise;
}

void OnEitherLt::SetUp() {
  Device::SetUp();
  if (IsSkipped() || HasFailure()) return;
  if (LT(Create) == nullptr) GTEST_SKIP() << CUBLAS_LAZY_OWN_LT << " cannot be loaded";
  ASSERT_EQ(LT(Create)(&lt_handle), success);
}

void OnEitherLt::TearDown() {
  if (lt_handle != nullptr) {
    EXPECT_EQ(LT(Destroy)(lt_handle), success);
  }
  Device::TearDown();
}

}  // namespace cublas_lazy::test
