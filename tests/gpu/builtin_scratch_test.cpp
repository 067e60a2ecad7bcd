// The limit and the lifetime of scratch memory. The emulator runs this too.
#include <cublasXt.h>
#include <cublas_lazy/compat.h>
#include <gmock/gmock.h>

#include <chrono>
#include <thread>

#include "src/backends/gpu/launch/scratch.hpp"
#include "tests/api/device.hpp"
#include "tests/gpu/shorthands.hpp"

namespace cublas_lazy::test {
namespace {

using builtin::Scratch;

class BuiltinScratch : public Device {
 protected:
  /// The driver hands out memory in pages of 2 MiB.
  static constexpr Index slack = 4 << 20;

  static Index free_bytes() {
    size_t available = 0;
    size_t total = 0;
    EXPECT_EQ(cudaMemGetInfo(&available, &total), cudaSuccess);
    return static_cast<Index>(available);
  }

  /// Holds all free memory but some bytes.
  class Hoard {
   public:
    explicit Hoard(size_t spared_bytes = 0) {
      void* spared = nullptr;
      cudaMalloc(&spared, spared_bytes);
      for (auto size = static_cast<size_t>(free_bytes()); size >= 256;) {
        if (cudaMalloc(&blocks_.emplace_back(), size) != cudaSuccess) size /= 2;
      }
      cudaFree(spared);
    }
    ~Hoard() { std::for_each(blocks_.begin(), blocks_.end(), cudaFree); }
    Hoard(const Hoard&) = delete;
    Hoard& operator=(const Hoard&) = delete;

   private:
    std::vector<void*> blocks_;
  };

  static Index limit() { return builtin::scratch_limit(0); }

  /// Writes a byte to scratch memory, and from there to `result`.
  static void pass_through(Index bytes, char value, char* result, cudaStream_t stream) {
    const Scratch scratch(builtin::current_generation(), {stream}, bytes);
    ASSERT_NE(scratch.data(), nullptr);
    ASSERT_EQ(cudaMemsetAsync(scratch.data(), value, static_cast<size_t>(bytes), stream),
              cudaSuccess);
    ASSERT_EQ(cudaMemcpyAsync(result, scratch.data(), 1, cudaMemcpyDeviceToDevice, stream),
              cudaSuccess);
  }

  static void replay(cudaGraph_t graph, cudaStream_t stream) {
    cudaGraphExec_t runnable = nullptr;
    ASSERT_EQ(cudaGraphInstantiateWithFlags(&runnable, graph, 0), cudaSuccess);
    ASSERT_EQ(cudaGraphLaunch(runnable, stream), cudaSuccess);
    EXPECT_EQ(cudaGraphExecDestroy(runnable), cudaSuccess);
    EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
  }

  void renew_handle() {
    ASSERT_EQ(cublasDestroy(handle), success);
    ASSERT_EQ(cublasCreate(&handle), success);
  }

  /// The driver reports the end of a graph from a thread of its own.
  void expect_all_given_back(Index free_before) {
    for (int tries = 0; tries < 500; ++tries) {
      renew_handle();
      if (free_before - free_bytes() <= slack) return;
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    FAIL() << free_before - free_bytes() << " bytes are still taken";
  }
};

TEST_F(BuiltinScratch, TheLimitHoldsForAllStreamsTogetherAndNoCallGoesWithout) {
  constexpr char calls = 12;
  char* results = upload(std::vector<char>(calls));
  std::vector<cudaStream_t> streams(calls);
  std::generate(streams.begin(), streams.end(), new_stream);
  const Index before = free_bytes();
  for (char call = 0; call < calls; ++call) {
    // The later ones fit no block that is there, nor beside those.
    pass_through(limit() / (call < 8 ? 4 : 2), call, results + call,
                 streams[static_cast<size_t>(call)]);
    EXPECT_LE(before - free_bytes(), limit() + 2 * slack);
  }
  EXPECT_THAT(download(results, calls), testing::ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
  expect_all_given_back(before);
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
}

TEST_F(BuiltinScratch, ThreadsAtTheLimitTakeTurns) {
  char* results = upload(std::vector<char>(4));
  std::vector<std::thread> threads;
  for (const char value : {'\0', '\1', '\2', '\3'}) {
    threads.emplace_back([=] {
      for (Index part = 8; part >= 2; part -= 2)
        pass_through(limit() / part, value, results + value, cudaStreamPerThread);
      EXPECT_EQ(cudaStreamSynchronize(cudaStreamPerThread), cudaSuccess);
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_THAT(download(results, 4), testing::ElementsAre(0, 1, 2, 3));
}

TEST_F(BuiltinScratch, AGraphHoldsOneBlockForAllItsCallsAndGivesItBack) {
  char* results = upload(std::vector<char>(3));
  cudaStream_t stream = new_stream();
  const Index before = free_bytes();
  cudaGraph_t graph = captured(stream, [&] {
    for (int call = 0; call < 20; ++call) pass_through(limit() / 4, 1, results, stream);
  });
  renew_handle();
  EXPECT_GE(before - free_bytes(), limit() / 4 - slack);
  EXPECT_LE(before - free_bytes(), limit() / 2);
  cudaStream_t other = new_stream();
  cudaGraph_t second = captured(other, [&] { pass_through(limit() / 4, 2, results + 1, other); });
  replay(graph, stream);
  replay(second, other);
  pass_through(limit() / 4, 3, results + 2, cudaStreamPerThread);
  EXPECT_THAT(download(results, 3), testing::ElementsAre(1, 2, 3));
  cudaStreamDestroy(stream);
  cudaStreamDestroy(other);
  expect_all_given_back(before);
}

TEST_F(BuiltinScratch, ACapturedSumNeedsNeitherPoolsNorAGraphThatHoldsMemory) {
  constexpr int count = 1 << 14;
  const float* ones = upload(std::vector<float>(count, 1));
  float* sum = upload(std::vector<float>(1));
  cudaStream_t stream = new_stream();
  cublasSetStream(handle, stream);
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  replay(captured(stream, [&] { EXPECT_EQ(cublasSasum(handle, count, ones, 1, sum), success); }),
         stream);
  EXPECT_EQ(download(sum, 1)[0], count);
  cudaStreamDestroy(stream);
}

TEST_F(BuiltinScratch, StructuredMatricesNeedNoneEither) {
  constexpr int order = 200;
  constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
  const float* ones = upload(std::vector<float>(size_t{order} * order, 1));
  float* b = upload(std::vector<float>(size_t{2} * order));
  float* c = upload(std::vector<float>(size_t{2} * order));
  const auto compute = [&] {
    cudaMemcpy(b, ones, sizeof(float) * 2 * order, cudaMemcpyDeviceToDevice);
    // Row i of B becomes i + 1, and then 1 again.
    EXPECT_EQ(cublasStrmm(handle, CUBLAS_SIDE_LEFT, lower, none, CUBLAS_DIAG_NON_UNIT, order, 2,
                          &one, ones, order, b, order, b, order),
              success);
    EXPECT_EQ(cublasSsymm(handle, CUBLAS_SIDE_LEFT, lower, order, 2, &one, ones, order, b, order,
                          &zero, c, order),
              success);
    EXPECT_EQ(cublasStrsv(handle, lower, none, CUBLAS_DIAG_NON_UNIT, order, ones, order, b, 1),
              success);
    EXPECT_THAT(download(b, order), testing::Each(1));
    EXPECT_THAT(download(c, size_t{2} * order), testing::Each(order * (order + 1) / 2));
  };
  compute();
  renew_handle();
  const Hoard hoard;
  compute();
}

TEST_F(BuiltinScratch, XtTakesMatricesLargerThanTheFreeMemory) {
  constexpr size_t side = 1792;  // A driver counts some MiB as free that it never hands out.
  constexpr int device = 0;
  cublasXtHandle_t xt = nullptr;
  ASSERT_EQ(cublasXtCreate(&xt), success);
  ASSERT_EQ(cublasXtDeviceSelect(xt, 1, std::array{device}.data()), success);
  ASSERT_EQ(cublasXtSetBlockDim(xt, 256), success);
  const std::vector<float> twos(side, 2);
  std::vector<float> c(side * side, 1);
  const auto add_product = [&](size_t order) {
    return cublasXtSgemm(xt, none, none, order, order, 1, &one, twos.data(), side, twos.data(), 1,
                         &one, c.data(), side);
  };
  // A kernel takes memory too as it is loaded.
  ASSERT_EQ(add_product(256), success);
  std::fill(c.begin(), c.end(), 1);
  const Hoard hoard(4 << 20);
  ASSERT_LT(free_bytes(), Index{side * side * sizeof(float)});
  EXPECT_EQ(add_product(side), success);
  EXPECT_EQ(std::count(c.begin(), c.end(), 5), Index{side * side});
  EXPECT_EQ(cublasXtDestroy(xt), success);
}

TEST_F(BuiltinScratch, AFullGpuStillComputes) {
  constexpr int count = 1 << 14;
  const float* ones = upload(std::vector<float>(count, 1));
  float* product = upload(std::vector<float>(4));
  const Hoard hoard;
  float dot = 0;
  EXPECT_EQ(cublasSdot(handle, count, ones, 1, ones, 1, &dot), success);
  EXPECT_EQ(dot, count);
  EXPECT_EQ(cublasSgemm(handle, none, none, 2, 2, count / 2, &one, ones, 2, ones, count / 2, &zero,
                        product, 2),
            success);
  EXPECT_THAT(download(product, 4), testing::Each(count / 2));
}

}  // namespace
}  // namespace cublas_lazy::test
