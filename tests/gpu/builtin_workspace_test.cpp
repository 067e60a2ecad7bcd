// GEMMs that use a workspace, and programmatic dependent launch.
#include <cublas_lazy/compat.h>
#include <gmock/gmock.h>

#include <thread>

#include "tests/api/device.hpp"
#include "tests/gpu/shorthands.hpp"

namespace cublas_lazy::test {
namespace {

using testing::Each;

/// Its product is so long and thin that it takes split-K, wherever there is a workspace.
class BuiltinWorkspace : public Device {
 protected:
  /// Too large for the kernels without tiles, which can do well without a split.
  static constexpr int side = 40;
  static constexpr int depth = 100'000;
  static constexpr size_t elements = size_t{side} * side;

  const float* filled_with(float value) {
    return upload(std::vector<float>(size_t{side} * depth, value));
  }
  float* new_result() { return upload(std::vector<float>(elements)); }

  static cublasStatus_t add_square(cublasHandle_t its_handle, const float* input, float* result) {
    return cublasSgemm(its_handle, none, none, side, side, depth, &one, input, side, input, depth,
                       &one, result, side);
  }
};

TEST_F(BuiltinWorkspace, TheCallersIsUsedIfLargeEnoughAndNeverOverrun) {
  constexpr size_t room = 8 << 20;
  constexpr size_t one_part = elements * sizeof(float);
  const float* ones = filled_with(1);
  for (const size_t bytes : {size_t{0}, one_part, 4 * one_part, room / 2}) {
    char* workspace = upload(std::vector<char>(room, 7));
    float* result = new_result();
    ASSERT_EQ(cublasSetWorkspace(handle, workspace, bytes), success);
    ASSERT_EQ(add_square(handle, ones, result), success);
    EXPECT_THAT(download(result, elements), Each(depth));
    EXPECT_THAT(download(workspace + bytes, room - bytes), Each(7));
    EXPECT_EQ(download(workspace, 1)[0] != 7, bytes == room / 2);
  }
}

TEST_F(BuiltinWorkspace, ACapturedCallCanBeReplayed) {
  const float* ones = filled_with(1);
  float* result = new_result();
  cudaStream_t stream = new_stream();
  cublasSetStream(handle, stream);
  cudaGraph_t graph = captured(stream, [&] {
    for (int call = 0; call < 2; ++call) EXPECT_EQ(add_square(handle, ones, result), success);
  });
  cudaGraphExec_t runnable = nullptr;
  ASSERT_EQ(cudaGraphInstantiateWithFlags(&runnable, graph, 0), cudaSuccess);
  for (int run = 0; run < 3; ++run) ASSERT_EQ(cudaGraphLaunch(runnable, stream), cudaSuccess);
  EXPECT_THAT(download(result, elements), Each(6 * depth));
  EXPECT_EQ(cudaGraphExecDestroy(runnable), cudaSuccess);
  EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
}

TEST_F(BuiltinWorkspace, StreamsThatRunAtOnceDoNotShareIt) {
  constexpr int calls = 10;
  std::vector<std::thread> threads;
  for (const float value : {1.0F, 2.0F, 3.0F, 4.0F}) {
    threads.emplace_back([value, input = filled_with(value), result = new_result()] {
      cublasHandle_t own = nullptr;
      cudaStream_t stream = nullptr;
      ASSERT_EQ(cublasCreate(&own), success);
      ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
      cublasSetStream(own, stream);
      for (int call = 0; call < calls; ++call) EXPECT_EQ(add_square(own, input, result), success);
      EXPECT_THAT(download(result, elements), Each(value * value * calls * depth));
      cublasDestroy(own);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST_F(BuiltinWorkspace, ItIsStillThereAfterAReset) {
  for (int life = 0; life < 2; ++life) {
    float* numbers = nullptr;
    const size_t count = size_t{side} * depth;
    ASSERT_EQ(
        cudaMallocManaged(reinterpret_cast<void**>(&numbers), (count + elements) * sizeof(float)),
        cudaSuccess);
    std::fill_n(numbers, count + elements, 1);
    ASSERT_EQ(add_square(handle, numbers, numbers + count), success);
    EXPECT_THAT(download(numbers + count, elements), Each(depth + 1));
    ASSERT_EQ(cudaDeviceReset(), cudaSuccess);
  }
}

using BuiltinOrder = Device;

TEST_F(BuiltinOrder, EachProductSeesTheOneBeforeIt) {
  for (const int side : {5, 64, 255, 300, 1023, 1024}) {
    const bool has_full_precision = side == 300 || side == 1023;
    cublasSetMathMode(handle,
                      has_full_precision ? CUBLAS_DEFAULT_MATH : CUBLAS_TF32_TENSOR_OP_MATH);
    const auto size = static_cast<size_t>(side);
    std::vector<float> doubling(size * size);
    for (size_t i = 0; i < size; ++i) doubling[i * size + i] = 2;
    const float* factor = upload(doubling);
    float* from = upload(std::vector<float>(size * size, 1));
    float* to = upload(doubling);
    for (int step = 0; step < 100; ++step, std::swap(from, to)) {
      ASSERT_EQ(cublasSgemm(handle, none, none, side, side, side, &one, from, side, factor, side,
                            &zero, to, side),
                success);
    }
    EXPECT_THAT(download(from, size * size), Each(0x1p100F));
  }
}

}  // namespace
}  // namespace cublas_lazy::test
