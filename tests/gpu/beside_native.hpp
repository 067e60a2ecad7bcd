// Every cuBLAS function that has a fallback is disabled, so an entry point reaches the fallback,
// while the same process can still call NVIDIA's function to compare with.
#pragma once

#include <cublas_lazy/cublas_lazy.h>
#include <dlfcn.h>

#include <array>
#include <random>

#include "loader/base/text.hpp"
#include "loader/catalog/catalog.hpp"
#include "src/core/module.hpp"
#include "src/core/signatures.hpp"
#include "tests/api/device.hpp"

namespace cublas_lazy::test {

class BesideNative : public Device {
 protected:
  static void SetUpTestSuite() {
    std::vector<std::string> names;
    for (const FunctionId id : members(describe_caller().linked)) {
      const Function& entry = function(id);
      if (entry.fallback.majors != 0 && entry.library != Library::runtime)
        names.emplace_back(entry.name);
    }
    cublas_lazy_set("DISABLE", join(names, ",").c_str());
  }

  void SetUp() override {
    // It takes cuBLAS 13.1, of kit 13.0, to have every function to compare with.
    SKIP_IF_MACHINE(cannot_run("13.0"));
    Device::SetUp();
    if (handle == nullptr) return;
    ASSERT_GE(cublas_lazy_library_version(CUBLAS_LAZY_LIBRARY_CUBLAS), 130100);
    // One that does not wait for the default stream, so that work in the wrong stream shows.
    ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    ASSERT_EQ(cublasSetStream(handle, stream), CUBLAS_STATUS_SUCCESS);
  }

  static void* native(const char* name) {
    EXPECT_EQ(cublas_lazy_function_service(name), CUBLAS_LAZY_SERVICE_FALLBACK) << name;
    return dlsym(dlopen(cublas_lazy_library_path(CUBLAS_LAZY_LIBRARY_CUBLAS), RTLD_NOW), name);
  }

  int between(int least, int greatest) {
    return std::uniform_int_distribution(least, greatest)(random);
  }

  static void wait() { ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess); }

  std::mt19937 random{20261225};
  cudaStream_t stream = nullptr;
};

/// NVIDIA's function and our entry point, in that order.
#define BOTH(name) \
  (std::array<signature_##name*, 2>{reinterpret_cast<signature_##name*>(native(#name)), &(name)})

}  // namespace cublas_lazy::test
