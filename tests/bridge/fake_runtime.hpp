// For the tests that CTest runs once on the typed fake of each release's runtime.
#pragma once

#include <cublas_lazy/cublas_lazy.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <gtest/gtest.h>

#include "tests/bridge/typed_runtime.hpp"

namespace cublas_lazy::test {

class FakeRuntime : public testing::Test {
 protected:
  void SetUp() override {
    const char* path = cublas_lazy_library_path(CUBLAS_LAZY_LIBRARY_RUNTIME);
    ASSERT_NE(path, nullptr);
    void* state = dlsym(dlopen(path, RTLD_NOW), "cudaFakeState");
    ASSERT_NE(state, nullptr) << path << " is not a typed fake";
    fake = reinterpret_cast<decltype(&cudaFakeState)>(state)();
    *fake = {};
    release = cublas_lazy_library_version(CUBLAS_LAZY_LIBRARY_RUNTIME) / 100;
    cudaGetLastError();
  }

  TypedRuntime* fake = nullptr;
  int release = 0;  ///< 1108 for 11.8.
};

}  // namespace cublas_lazy::test
