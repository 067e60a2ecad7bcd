// These tests use only NVIDIA's API, so the same ones run on each of our backends,
// and on a GPU linked directly. That keeps our own backends honest about cuBLAS's behaviour.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <vector>

#include "tests/support/machine.hpp"

namespace cublas_lazy::test {

class Device : public testing::Test {
 protected:
  void SetUp() override {
    if (!is_cpu()) {
      SKIP_IF_MACHINE(lacks_gpu());
    }
    int count = 0;
    ASSERT_EQ(cudaGetDeviceCount(&count), cudaSuccess);
    ASSERT_GT(count, 0);
    ASSERT_EQ(cublasCreate(&handle), CUBLAS_STATUS_SUCCESS);
  }

  void TearDown() override {
    if (handle == nullptr) return;
    for (void* memory : allocations_) EXPECT_EQ(cudaFree(memory), cudaSuccess);
    EXPECT_EQ(cublasDestroy(handle), CUBLAS_STATUS_SUCCESS);
    cudaGetLastError();
  }

  static std::string backend() {
    const char* setting = std::getenv("CUBLAS_LAZY_BACKEND");
    return setting != nullptr ? setting : "";
  }

  static bool is_cpu() { return backend() == "cpu"; }
  static bool is_ours() { return is_cpu() || backend() == "builtin"; }

  template <class T>
  T* upload(const std::vector<T>& host) {
    void* memory = nullptr;
    const size_t bytes =
        host.size() * sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a pointer.
    if (cudaMalloc(&memory, bytes) != cudaSuccess) throw std::bad_alloc();
    EXPECT_EQ(cudaMemcpy(memory, host.data(), bytes, cudaMemcpyHostToDevice), cudaSuccess);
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

  static cudaStream_t new_stream() {
    cudaStream_t stream = nullptr;
    EXPECT_EQ(cudaStreamCreate(&stream), cudaSuccess);
    return stream;
  }

  template <class Work>
  static cudaGraph_t captured(cudaStream_t stream, Work work) {
    cudaGraph_t graph = nullptr;
    EXPECT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    work();
    EXPECT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
    return graph;
  }

  cublasHandle_t handle = nullptr;

 private:
  std::vector<void*> allocations_;
};

}  // namespace cublas_lazy::test
