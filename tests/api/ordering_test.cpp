// What the host waits for, and who owns the memory that a routine borrows.
#include <gmock/gmock.h>

#include <chrono>
#include <thread>

#include "tests/api/device.hpp"

namespace cublas_lazy::test {
namespace {

class Ordering : public Device {
 protected:
  /// Long enough for a call that does not wait to return first.
  static void hold_up(cudaStream_t stream) {
    const auto sleep = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(20)); };
    ASSERT_EQ(cudaLaunchHostFunc(stream, sleep, nullptr), cudaSuccess);
  }

  template <class Change>
  static void expect_done_on_return(int* memory, Change change) {
    memory[0] = memory[1] = 1;
    hold_up(nullptr);
    ASSERT_EQ(change(), cudaSuccess);
    EXPECT_EQ(memory[0], 0);
    memory[1] = 42;
    ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
    EXPECT_EQ(memory[1], 42);
  }

  /// Enough for a sum to take several blocks.
  static constexpr int count = 1 << 14;
};

TEST_F(Ordering, FillsAndCopiesOfMemoryThatTheHostSeesAreDoneOnReturn) {
  const int* zeros = upload(std::vector<int>(64));
  int* managed = nullptr;
  int* pinned = nullptr;
  ASSERT_EQ(cudaMallocManaged(reinterpret_cast<void**>(&managed), 256), cudaSuccess);
  ASSERT_EQ(cudaMallocHost(reinterpret_cast<void**>(&pinned), 256), cudaSuccess);
  for (int* memory : {managed, pinned}) {
    constexpr auto within_device = cudaMemcpyDeviceToDevice;
    expect_done_on_return(memory, [&] { return cudaMemset(memory, 0, 256); });
    expect_done_on_return(memory, [&] { return cudaMemset2D(memory, 64, 0, 32, 4); });
    expect_done_on_return(memory, [&] { return cudaMemcpy(memory, zeros, 256, within_device); });
    expect_done_on_return(
        memory, [&] { return cudaMemcpy2D(memory, 64, zeros, 32, 32, 4, within_device); });
  }
  EXPECT_EQ(cudaFree(managed), cudaSuccess);
  EXPECT_EQ(cudaFreeHost(pinned), cudaSuccess);
}

TEST_F(Ordering, DestroyingAHandleWaitsForItsWork) {
  float* numbers = nullptr;
  cublasHandle_t own = nullptr;
  const float three = 3;
  ASSERT_EQ(cudaMallocHost(reinterpret_cast<void**>(&numbers), 4), cudaSuccess);
  ASSERT_EQ(cublasCreate(&own), CUBLAS_STATUS_SUCCESS);
  *numbers = 1;
  // The first call may wait as it loads its kernel.
  for (int call = 0; call < 2; ++call) {
    hold_up(nullptr);
    ASSERT_EQ(cublasSscal(own, 1, &three, numbers, 1), CUBLAS_STATUS_SUCCESS);
  }
  ASSERT_EQ(cublasDestroy(own), CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(*numbers, 9);
  EXPECT_EQ(cudaFreeHost(numbers), cudaSuccess);
}

TEST_F(Ordering, AQueuedCopyWithinTheDeviceTakesAnyPitch) {
  const char* from = upload(std::vector<char>{1, 2, 0, 3, 4});
  char* to = upload(std::vector<char>(7));
  ASSERT_EQ(cudaMemcpy2DAsync(to, 5, from, 3, 2, 2, cudaMemcpyDeviceToDevice, nullptr),
            cudaSuccess);
  EXPECT_THAT(download(to, 7), testing::ElementsAre(1, 2, 0, 0, 0, 3, 4));
}

TEST_F(Ordering, StreamsThatGetOneAddressShareNoPartialSums) {
  constexpr size_t requests = 24;
  const std::array<const float*, 2> inputs{upload(std::vector<float>(count, 1)),
                                           upload(std::vector<float>(count, 2))};
  float* sums = upload(std::vector<float>(requests));
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  ASSERT_EQ(cublasSasum(handle, count, inputs[0], 1, sums), CUBLAS_STATUS_SUCCESS);
  hold_up(nullptr);
  for (size_t i = 0; i < requests; ++i) {
    cudaStream_t stream = new_stream();
    cublasSetStream(handle, stream);
    ASSERT_EQ(cublasSasum(handle, count, inputs[i % 2], 1, sums + i), CUBLAS_STATUS_SUCCESS);
    ASSERT_EQ(cudaStreamDestroy(stream), cudaSuccess);
  }
  cublasSetStream(handle, nullptr);
  const std::vector<float> results = download(sums, requests);
  for (size_t i = 0; i < requests; ++i) EXPECT_EQ(results[i], i % 2 == 0 ? count : 2 * count) << i;
}

TEST_F(Ordering, AGraphOutlivesTheHandleThatItWasCapturedWith) {
  if (is_cpu()) GTEST_SKIP() << "the cpu backend has no graphs";
  const float* ones = upload(std::vector<float>(count, 1));
  float* dot = upload(std::vector<float>(1));
  cudaStream_t stream = new_stream();
  cublasSetStream(handle, stream);
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  cudaGraph_t graph = captured(stream, [&] {
    ASSERT_EQ(cublasSdot(handle, count, ones, 1, ones, 1, dot), CUBLAS_STATUS_SUCCESS);
  });
  cudaGraphExec_t runnable = nullptr;
  ASSERT_EQ(cudaGraphInstantiateWithFlags(&runnable, graph, 0), cudaSuccess);
  ASSERT_EQ(cudaGraphDestroy(graph), cudaSuccess);
  ASSERT_EQ(cublasDestroy(handle), CUBLAS_STATUS_SUCCESS);

  const float* bystander = upload(std::vector<float>(count, 7));
  ASSERT_EQ(cudaGraphLaunch(runnable, stream), cudaSuccess);
  EXPECT_EQ(download(dot, 1)[0], count);
  EXPECT_THAT(download(bystander, count), testing::Each(7));
  EXPECT_EQ(cudaGraphExecDestroy(runnable), cudaSuccess);
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
  ASSERT_EQ(cublasCreate(&handle), CUBLAS_STATUS_SUCCESS);
}

}  // namespace
}  // namespace cublas_lazy::test
