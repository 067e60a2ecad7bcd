// The runtime's adapters and fallbacks on a real GPU. CTest runs this once on each real runtime,
// whose release TEST_KIT names.
#include <cublas_lazy/cublas_lazy.h>
#include <cuda.h>
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <cstring>
#include <numeric>

#include "tests/bridge/fields.hpp"
#include "tests/bridge/this_major.hpp"
#include "tests/support/machine.hpp"

namespace cublas_lazy::test {
namespace {

#define ASSERT_WORKS(call) ASSERT_EQ(call, cudaSuccess)

class RealRuntime : public testing::Test {
 protected:
  void SetUp() override {
    const char* kit = std::getenv("TEST_KIT");
    SKIP_IF_MACHINE(lacks_gpu());
    if (kit != nullptr) {
      SKIP_IF_MACHINE(cannot_run(kit));
    }
    ASSERT_WORKS(cudaMalloc(reinterpret_cast<void**>(&memory), 4096));
    ASSERT_WORKS(cudaRuntimeGetVersion(&release));
    ASSERT_WORKS(cudaStreamCreate(&stream));
  }

  void TearDown() override {
    if (stream == nullptr) return;
    EXPECT_EQ(cudaGetLastError(), cudaSuccess) << "an adapter must leave no error behind";
    EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
    EXPECT_EQ(cudaFree(memory), cudaSuccess);
  }

  static void expect_refused(cudaError_t error) {
    EXPECT_EQ(error, cudaErrorNotSupported);
    EXPECT_EQ(cudaGetLastError(), cudaErrorNotSupported);
  }

  static int first_byte(const void* device) {
    unsigned char byte = 0;
    EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
    EXPECT_EQ(cudaMemcpy(&byte, device, 1, cudaMemcpyDeviceToHost), cudaSuccess);
    return byte;
  }

  /// A graph that sets the first byte of `memory`, after an empty node.
  cudaGraph_t setting_to(unsigned value) {
    cudaGraph_t graph = nullptr;
    const cudaMemsetParams set{memory, 0, value, 1, 1, 1};
    EXPECT_EQ(cudaGraphCreate(&graph, 0), cudaSuccess);
    EXPECT_EQ(cudaGraphAddEmptyNode(&first, graph, nullptr, 0), cudaSuccess);
    EXPECT_EQ(cudaGraphAddMemsetNode(&second, graph, nullptr, 0, &set), cudaSuccess);
    EXPECT_EQ(cudaGraphAddDependencies(graph, &first, &second, NO_EDGE_DATA 1), cudaSuccess);
    return graph;
  }

  int release = 0;
  char* memory = nullptr;
  cudaStream_t stream = nullptr;
  GraphNode first = nullptr;
  GraphNode second = nullptr;
};

TEST_F(RealRuntime, DevicePropertiesAreThoseThatTheProgramsOwnRuntimeGives) {
  void* own = dlopen(CUBLAS_LAZY_OWN_RUNTIME, RTLD_NOW);
  if (own == nullptr) GTEST_SKIP() << "no runtime to compare with: " << dlerror();
  void* query = dlsym(
      own, CUDART_VERSION / 1000 == 12 ? "cudaGetDeviceProperties_v2" : "cudaGetDeviceProperties");
  cudaDeviceProp expected{};
  cudaDeviceProp found{};
  ASSERT_WORKS(reinterpret_cast<cudaError_t (*)(cudaDeviceProp*, int)>(query)(&expected, 0));
  ASSERT_WORKS(cudaGetDeviceProperties(&found, 0));
  const std::vector<FieldView> expected_fields = fields_of(expected);
  const std::vector<FieldView> found_fields = fields_of(found);
  for (size_t i = 0; i < found_fields.size(); ++i) {
    if (found_fields[i].name.find("luid") == 0) continue;  // Undefined but on Windows.
    EXPECT_EQ(found_fields[i].value(), expected_fields[i].value()) << found_fields[i].name;
  }
}

TEST_F(RealRuntime, TheBestMatchIsChosen) {
  cudaDeviceProp wanted{};
  int device = -1;
  ASSERT_WORKS(cudaGetDeviceProperties(&wanted, 0));
  ASSERT_WORKS(cudaChooseDevice(&device, &wanted));
  EXPECT_EQ(device, 0);
}

TEST_F(RealRuntime, EachKindOfPointer) {
  void* pinned = nullptr;
  void* managed = nullptr;
  ASSERT_WORKS(cudaMallocHost(&pinned, 64));
  ASSERT_WORKS(cudaMallocManaged(&managed, 64));
  const auto describe = [](const void* pointer) {
    cudaPointerAttributes found{};
    EXPECT_EQ(cudaPointerGetAttributes(&found, pointer), cudaSuccess);
    return std::tuple(found.type, found.device, found.devicePointer, found.hostPointer);
  };
  EXPECT_EQ(describe(memory), std::tuple(cudaMemoryTypeDevice, 0, memory, nullptr));
  EXPECT_EQ(describe(pinned), std::tuple(cudaMemoryTypeHost, 0, pinned, pinned));
  EXPECT_EQ(describe(managed), std::tuple(cudaMemoryTypeManaged, 0, managed, managed));
  EXPECT_EQ(describe(this),
            std::tuple(cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, this));
}

TEST_F(RealRuntime, ATextureIsDescribedAsItWasMade) {
  const cudaChannelFormatDesc format{32, 0, 0, 0, cudaChannelFormatKindFloat};
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  ASSERT_WORKS(
      cudaMallocArray(&resource.res.array.array, &format, 16, 8, cudaArraySurfaceLoadStore));
  cudaTextureDesc texture{};
  texture.addressMode[1] = cudaAddressModeBorder;
  texture.filterMode = cudaFilterModeLinear;
  texture.normalizedCoords = 1;
  texture.maxAnisotropy = 4;
  texture.maxMipmapLevelClamp = 2;
  cudaResourceViewDesc view{};
  view.format = cudaResViewFormatFloat1;
  view.width = 16;
  view.height = 8;
  cudaTextureObject_t object = 0;
  cudaSurfaceObject_t surface = 0;
  ASSERT_WORKS(cudaCreateTextureObject(&object, &resource, &texture, &view));
  ASSERT_WORKS(cudaCreateSurfaceObject(&surface, &resource));

  cudaResourceDesc of_texture, of_surface;
  cudaTextureDesc its_texture;
  cudaResourceViewDesc its_view;
  ASSERT_WORKS(cudaGetTextureObjectResourceDesc(&of_texture, object));
  ASSERT_WORKS(cudaGetSurfaceObjectResourceDesc(&of_surface, surface));
  ASSERT_WORKS(cudaGetTextureObjectTextureDesc(&its_texture, object));
  ASSERT_WORKS(cudaGetTextureObjectResourceViewDesc(&its_view, object));
  EXPECT_EQ(of_texture.res.array.array, resource.res.array.array);
  EXPECT_EQ(of_surface.res.array.array, resource.res.array.array);
  EXPECT_EQ(std::tuple(its_view.format, its_view.width, its_view.height),
            std::tuple(view.format, 16U, 8U));
  for (size_t i = 0; i < fields_of(texture).size(); ++i) {
    if (fields_of(texture)[i].name == "borderColor")
      continue;  // NVIDIA's runtimes do not give it back.
    EXPECT_EQ(fields_of(its_texture)[i].value(), fields_of(texture)[i].value())
        << fields_of(texture)[i].name;
  }
}

TEST_F(RealRuntime, StructsThatNeverChanged) {
  std::vector<char> box(24), back(box.size());
  std::iota(box.begin(), box.end(), 1);
  cudaMemcpy3DParms copy{};
  copy.extent = {4, 3, 2};
  copy.srcPtr = {box.data(), 4, 4, 3};
  copy.kind = cudaMemcpyDefault;
  ASSERT_WORKS(cudaMalloc3D(&copy.dstPtr, copy.extent));
  ASSERT_WORKS(cudaMemcpy3D(&copy));
  copy.srcPtr = std::exchange(copy.dstPtr, {back.data(), 4, 4, 3});
  ASSERT_WORKS(cudaMemcpy3D(&copy));
  EXPECT_EQ(back, box);
}

TEST_F(RealRuntime, AGraphIsBuiltRunAndUpdated) {
  cudaGraph_t graph = setting_to(3);
  GraphNode from = nullptr, to = nullptr;
  size_t count = 1;
  ASSERT_WORKS(cudaGraphGetEdges(graph, &from, &to, NO_EDGE_DATA & count));
  EXPECT_EQ(std::tuple(from, to), std::tuple(first, second));
  ASSERT_WORKS(cudaGraphNodeGetDependencies(second, &to, NO_EDGE_DATA & count));
  ASSERT_WORKS(cudaGraphNodeGetDependentNodes(first, &from, NO_EDGE_DATA & count));
  EXPECT_EQ(std::tuple(from, to), std::tuple(second, first));

  cudaGraphExec_t runnable = nullptr;
  ASSERT_WORKS(instantiate(&runnable, graph));
  ASSERT_WORKS(cudaGraphLaunch(runnable, stream));
  EXPECT_EQ(first_byte(memory), 3);
  graph = setting_to(4);
  if (release < 10020) return expect_refused(update(runnable, graph).error);
  EXPECT_EQ(update(runnable, graph).result, cudaGraphExecUpdateSuccess);
  ASSERT_WORKS(cudaGraphLaunch(runnable, stream));
  EXPECT_EQ(first_byte(memory), 4);
  ASSERT_WORKS(cudaGraphRemoveDependencies(graph, &first, &second, NO_EDGE_DATA 1));
  EXPECT_EQ(update(runnable, graph).result, cudaGraphExecUpdateErrorTopologyChanged);
  EXPECT_EQ(cudaGetLastError(), cudaErrorGraphExecUpdateFailure);
}

TEST_F(RealRuntime, ACaptureIsAskedAndSteered) {
  ASSERT_WORKS(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  ASSERT_WORKS(cudaMemsetAsync(memory, 1, 1, stream));
  Capture capture;
  ASSERT_WORKS(capture.ask_id(stream));
  EXPECT_EQ(capture.status, cudaStreamCaptureStatusActive);
  if (release < 11030) {
    expect_refused(capture.ask_all(stream));
  } else {
    ASSERT_WORKS(capture.ask_all(stream));
    EXPECT_EQ(capture.leaf_count, 1U);
    ASSERT_WORKS(cudaGraphAddEmptyNode(&first, capture.graph, capture.leaves, 1));
    ASSERT_WORKS(cudaStreamUpdateCaptureDependencies(stream, &first, NO_EDGE_DATA 1,
                                                     cudaStreamSetCaptureDependencies));
    ASSERT_WORKS(capture.ask_all(stream));
    EXPECT_EQ(capture.leaves[0], first);
  }
  void* block = nullptr;
  if (release < 11020) expect_refused(cudaMallocAsync(&block, 64, stream));
  ASSERT_WORKS(cudaStreamEndCapture(stream, &capture.graph));
}

TEST_F(RealRuntime, AdviceAndPrefetchingReachTheirPlace) {
  void* managed = nullptr;
  ASSERT_WORKS(cudaMallocManaged(&managed, 4096));
  for (const int device : {0, cudaCpuDeviceId}) {
    int preferred = 9, prefetched = 9;
    ASSERT_WORKS(
        cudaMemAdvise(managed, 4096, cudaMemAdviseSetPreferredLocation, location_of(device)));
    ASSERT_WORKS(prefetch(managed, 4096, device, stream));
    ASSERT_WORKS(cudaMemRangeGetAttribute(&preferred, 4, cudaMemRangeAttributePreferredLocation,
                                          managed, 4096));
    ASSERT_WORKS(cudaMemRangeGetAttribute(&prefetched, 4, cudaMemRangeAttributeLastPrefetchLocation,
                                          managed, 4096));
    EXPECT_EQ(std::tuple(preferred, prefetched), std::tuple(device, device));
  }
}

TEST_F(RealRuntime, AllocationInStreamOrder) {
  constexpr size_t size = size_t{1} << 28;
  void* block = nullptr;
  ASSERT_WORKS(cudaMallocAsync(&block, size, stream));
  ASSERT_WORKS(cudaMemsetAsync(block, 9, size, stream));
  ASSERT_WORKS(cudaMemcpyAsync(memory, static_cast<char*>(block) + size - 1, 1,
                               cudaMemcpyDeviceToDevice, stream));
  ASSERT_WORKS(cudaFreeAsync(block, stream));
  EXPECT_EQ(first_byte(memory), 9);
}

TEST_F(RealRuntime, AStreamKeepsItsAttribute) {
  cudaStreamAttrValue value{};
  value.syncPolicy = cudaSyncPolicyYield;
  const cudaError_t error =
      cudaStreamSetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &value);
  if (release < 11000) return expect_refused(error);
  ASSERT_WORKS(error);
  value = {};
  ASSERT_WORKS(cudaStreamGetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &value));
  EXPECT_EQ(value.syncPolicy, cudaSyncPolicyYield);
}

TEST_F(RealRuntime, DriverFunctionsHaveTheSignaturesOfTheProgramsHeaders) {
  void* found = nullptr;
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  int driver_release = 0;
  ASSERT_WORKS(cudaDriverGetVersion(&driver_release));
  if (release > driver_release && release / 1000 == CUDART_VERSION / 1000) {
    GTEST_SKIP() << "NVIDIA's own function fails on a driver older than the runtime";
  }
#if CUDART_VERSION >= 12000
  cudaDriverEntryPointQueryResult outcome{};
  ASSERT_WORKS(cudaGetDriverEntryPoint("cuNothing", &found, cudaEnableDefault, &outcome));
  EXPECT_EQ(outcome, cudaDriverEntryPointSymbolNotFound);
  ASSERT_WORKS(cudaGetDriverEntryPoint("cuGraphExecUpdate", &found, cudaEnableDefault, &outcome));
  EXPECT_EQ(found, dlsym(driver, "cuGraphExecUpdate_v2"));
#else
  ASSERT_WORKS(cudaGetDriverEntryPoint("cuGraphExecUpdate", &found, cudaEnableDefault));
  EXPECT_EQ(found, dlsym(driver, "cuGraphExecUpdate"));
#endif
}

#if CUDART_VERSION >= 12080
TEST_F(RealRuntime, NewerCalls) {
  int device = -1;
  ASSERT_WORKS(cudaStreamGetDevice(stream, &device));
  EXPECT_EQ(device, 0);

  ASSERT_WORKS(cudaMemset(memory, 6, 1));
  void* to = memory + 1;
  void* from = memory;
  size_t size = 1, start = 0;
  cudaMemcpyAttributes attributes{};
  attributes.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
#if CUDART_VERSION >= 13000
  const cudaError_t error =
      cudaMemcpyBatchAsync(&to, &from, &size, 1, &attributes, &start, 1, stream);
#else
  size_t failed = 0;
  const cudaError_t error =
      cudaMemcpyBatchAsync(&to, &from, &size, 1, &attributes, &start, 1, &failed, stream);
#endif
  if (release < 12080) return expect_refused(error);
  ASSERT_WORKS(error);
  EXPECT_EQ(first_byte(to), 6);
}
#endif

#if CUDART_VERSION < 13000
TEST_F(RealRuntime, NamesThat13Dropped) {
  size_t stack = 0;
  ASSERT_WORKS(cudaThreadSetLimit(cudaLimitStackSize, 2048));
  ASSERT_WORKS(cudaThreadGetLimit(&stack, cudaLimitStackSize));
  EXPECT_EQ(stack, 2048U);
  ASSERT_WORKS(cudaThreadSynchronize());
}
#endif

}  // namespace
}  // namespace cublas_lazy::test
