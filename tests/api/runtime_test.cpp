// The runtime's memory, stream, event and device calls. Built to use the per-thread twins.
#define CUDA_API_PER_THREAD_DEFAULT_STREAM
#include <gmock/gmock.h>

#include <numeric>

#include "tests/api/device.hpp"

namespace cublas_lazy::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using Runtime = Device;

TEST_F(Runtime, AllocationsAreAlignedAndFreedOnce) {
  void* memory = nullptr;
  ASSERT_EQ(cudaMalloc(&memory, 1000), cudaSuccess);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(memory) % 256, 0U);
  EXPECT_EQ(cudaFree(static_cast<char*>(memory) + 8), cudaErrorInvalidValue);
  EXPECT_EQ(cudaFree(memory), cudaSuccess);
  EXPECT_EQ(cudaFree(memory), cudaErrorInvalidValue);
  EXPECT_EQ(cudaFree(nullptr), cudaSuccess);
  EXPECT_EQ(cudaMalloc(&memory, 0), cudaSuccess);
  EXPECT_EQ(memory, nullptr);
  EXPECT_EQ(cudaMalloc(nullptr, 8), cudaErrorInvalidValue);
}

TEST_F(Runtime, AnErrorStaysUntilItIsFetched) {
  void* memory = nullptr;
  EXPECT_EQ(cudaMalloc(&memory, size_t{1} << 50), cudaErrorMemoryAllocation);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  EXPECT_EQ(cudaPeekAtLastError(), cudaErrorMemoryAllocation);
  EXPECT_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  EXPECT_STREQ(cudaGetErrorName(cudaErrorMemoryAllocation), "cudaErrorMemoryAllocation");
  EXPECT_STREQ(cudaGetErrorString(cudaErrorMemoryAllocation), "out of memory");
}

TEST_F(Runtime, CopiesAndFills) {
  const std::vector<char> host{1, 2, 3, 4, 5, 6};
  char* device = upload(std::vector<char>(8, 0));
  EXPECT_EQ(cudaMemcpy2D(device, 4, host.data(), 3, 2, 2, cudaMemcpyDefault), cudaSuccess);
  EXPECT_EQ(cudaMemset2DAsync(device + 3, 4, 9, 1, 2), cudaSuccess);
  EXPECT_THAT(download(device, 8), ElementsAre(1, 2, 0, 9, 4, 5, 0, 9));
  EXPECT_EQ(cudaMemcpyAsync(device, device + 4, 2, cudaMemcpyDeviceToDevice), cudaSuccess);
  EXPECT_EQ(cudaMemset(device + 4, 7, 3), cudaSuccess);
  EXPECT_THAT(download(device, 8), ElementsAre(4, 5, 0, 9, 7, 7, 7, 9));
}

TEST_F(Runtime, BadCopiesChangeNothing) {
  const std::vector<char> host(64, 1);
  char* device = upload(std::vector<char>(8, 0));
  EXPECT_EQ(cudaMemcpy(device, host.data(), 9, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemset(device + 4, 1, 5), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpy(device, nullptr, 8, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpy(device, host.data(), 8, static_cast<cudaMemcpyKind>(7)),
            cudaErrorInvalidMemcpyDirection);
  EXPECT_EQ(cudaMemcpy2D(device, 2, host.data(), 4, 3, 2, cudaMemcpyHostToDevice),
            cudaErrorInvalidPitchValue);
  EXPECT_THAT(download(device, 8), Each(0));
}

TEST_F(Runtime, ABoxIsCopiedThroughPitchedMemory) {
  std::vector<char> host(24);
  std::iota(host.begin(), host.end(), 0);
  cudaPitchedPtr volume{};
  ASSERT_EQ(cudaMalloc3D(&volume, {4, 3, 2}), cudaSuccess);
  EXPECT_EQ(cudaMemset3D(volume, 0, {4, 3, 2}), cudaSuccess);
  cudaMemcpy3DParms copy{};
  copy.srcPtr = {host.data(), 4, 4, 3};
  copy.dstPtr = volume;
  copy.extent = {4, 3, 2};
  copy.kind = cudaMemcpyHostToDevice;
  EXPECT_EQ(cudaMemcpy3D(&copy), cudaSuccess);

  std::vector<char> box(4);
  copy.srcPtr = volume;
  copy.srcPos = {1, 2, 0};
  copy.dstPtr = {box.data(), 2, 2, 1};
  copy.extent = {2, 1, 2};
  copy.kind = cudaMemcpyDeviceToHost;
  EXPECT_EQ(cudaMemcpy3D(&copy), cudaSuccess);
  EXPECT_THAT(box, ElementsAre(9, 10, 21, 22));
  copy.srcPos.z = 1;
  EXPECT_EQ(cudaMemcpy3D(&copy), cudaErrorInvalidValue);
  EXPECT_EQ(cudaFree(volume.ptr), cudaSuccess);
}

TEST_F(Runtime, EachKindOfMemoryIsKnownForWhatItIs) {
  const auto type_of = [](const void* pointer) {
    cudaPointerAttributes attributes{};
    EXPECT_EQ(cudaPointerGetAttributes(&attributes, pointer), cudaSuccess);
    return attributes.type;
  };
  void* pinned = nullptr;
  void* managed = nullptr;
  std::vector<char> own(4096);
  ASSERT_EQ(cudaMallocHost(&pinned, 64), cudaSuccess);
  ASSERT_EQ(cudaMallocManaged(&managed, 64), cudaSuccess);
  EXPECT_EQ(type_of(upload(own) + 5), cudaMemoryTypeDevice);
  EXPECT_EQ(type_of(pinned), cudaMemoryTypeHost);
  EXPECT_EQ(type_of(managed), cudaMemoryTypeManaged);
  EXPECT_EQ(type_of(own.data()), cudaMemoryTypeUnregistered);
  EXPECT_EQ(cudaHostRegister(own.data(), own.size(), 0), cudaSuccess);
  EXPECT_EQ(cudaHostRegister(own.data(), own.size(), 0), cudaErrorHostMemoryAlreadyRegistered);
  EXPECT_EQ(type_of(own.data()), cudaMemoryTypeHost);
  EXPECT_EQ(cudaHostUnregister(own.data()), cudaSuccess);
  EXPECT_EQ(cudaHostUnregister(own.data()), cudaErrorHostMemoryNotRegistered);
  EXPECT_EQ(cudaFreeHost(pinned), cudaSuccess);
  EXPECT_EQ(cudaFree(managed), cudaSuccess);
}

TEST_F(Runtime, AStreamRunsItsWorkInOrder) {
  cudaStream_t stream = nullptr;
  unsigned flags = 0;
  void* device = nullptr;
  void* pinned = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  EXPECT_EQ(cudaStreamGetFlags(stream, &flags), cudaSuccess);
  EXPECT_EQ(flags, unsigned{cudaStreamNonBlocking});
  ASSERT_EQ(cudaHostAlloc(&pinned, 1, cudaHostAllocDefault), cudaSuccess);
  ASSERT_EQ(cudaMallocAsync(&device, 1, stream), cudaSuccess);
  cudaMemsetAsync(device, 20, 1, stream);
  cudaMemcpyAsync(pinned, device, 1, cudaMemcpyDeviceToHost, stream);
  cudaLaunchHostFunc(
      stream, [](void* value) { *static_cast<char*>(value) *= 2; }, pinned);
  EXPECT_EQ(cudaFreeAsync(device, stream), cudaSuccess);
  EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
  EXPECT_EQ(cudaStreamQuery(stream), cudaSuccess);
  EXPECT_EQ(*static_cast<char*>(pinned), 40);
  EXPECT_EQ(cudaFreeHost(pinned), cudaSuccess);
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

TEST_F(Runtime, EventsGiveTimesOnlyOnceRecorded) {
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  float milliseconds = -1;
  ASSERT_EQ(cudaEventCreate(&start), cudaSuccess);
  ASSERT_EQ(cudaEventCreateWithFlags(&end, cudaEventBlockingSync), cudaSuccess);
  EXPECT_EQ(cudaEventRecord(start), cudaSuccess);
  EXPECT_EQ(cudaEventSynchronize(start), cudaSuccess);
  EXPECT_EQ(cudaEventElapsedTime(&milliseconds, start, end), cudaErrorInvalidResourceHandle);
  EXPECT_EQ(cudaStreamWaitEvent(nullptr, start, 0), cudaSuccess);
  EXPECT_EQ(cudaEventRecord(end), cudaSuccess);
  EXPECT_EQ(cudaEventSynchronize(end), cudaSuccess);
  EXPECT_EQ(cudaEventElapsedTime(&milliseconds, start, end), cudaSuccess);
  EXPECT_GE(milliseconds, 0);
  EXPECT_EQ(cudaEventDestroy(start), cudaSuccess);
  EXPECT_EQ(cudaEventDestroy(end), cudaSuccess);
}

TEST_F(Runtime, DevicePropertiesAreRightAndNeverOverrun) {
  struct {
    cudaDeviceProp properties{};
    std::array<char, 512> guard{};
  } frame;
  EXPECT_EQ(cudaGetDeviceProperties(&frame.properties, 0), cudaSuccess);
  EXPECT_THAT(frame.guard, Each(0));
  int processors = 0;
  EXPECT_EQ(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0), cudaSuccess);
  EXPECT_EQ(frame.properties.multiProcessorCount, processors);
  EXPECT_EQ(cudaSetDevice(1000), cudaErrorInvalidDevice);
}

}  // namespace
}  // namespace cublas_lazy::test
