// These tests use only NVIDIA's API, so the same ones run on the cpu backend, on a GPU through us,
// and on a GPU linked directly. That keeps the cpu backend honest about cuBLAS's behaviour.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <vector>

namespace cublas_lazy::test {

class Device : public testing::Test {
 protected:
  void SetUp() override {
    int count = 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess) {
      ASSERT_FALSE(is_cpu()) << "the cpu backend must always be there";
      GTEST_SKIP() << "no GPU";
    }
    ASSERT_EQ(cublasCreate(&handle), CUBLAS_STATUS_SUCCESS);
  }

  void TearDown() override {
    if (handle == nullptr) return;
    for (void* memory : allocations_) EXPECT_EQ(cudaFree(memory), cudaSuccess);
    EXPECT_EQ(cublasDestroy(handle), CUBLAS_STATUS_SUCCESS);
    cudaGetLastError();
  }

  static bool is_cpu() {
    const char* backend = std::getenv("CUBLAS_LAZY_BACKEND");
    return backend != nullptr && std::string(backend) == "cpu";
  }

  template <class T>
  T* upload(const std::vector<T>& host) {
    void* memory = nullptr;
    const size_t bytes = host.size() * sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a pointer.
    EXPECT_EQ(cudaMalloc(&memory, bytes), cudaSuccess);
    EXPECT_EQ(cudaMemcpy(memory, host.data(), bytes, cudaMemcpyHostToDevice),
              cudaSuccess);
    allocations_.push_back(memory);
    return static_cast<T*>(memory);
  }

  template <class T>
  static std::vector<T> download(const T* device, size_t count) {
    std::vector<T> host(count);
    EXPECT_EQ(cudaMemcpy(host.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost),
              cudaSuccess);
    return host;
  }

  cublasHandle_t handle = nullptr;

 private:
  std::vector<void*> allocations_;
};

}  // namespace cublas_lazy::test
