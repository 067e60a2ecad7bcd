// Libraries and kernel handles, attributes of streams and launches, and the rest of a device.
#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <thread>

#include "tests/differential/script.hpp"

// Their header is in a package of its own.
extern "C" cudaError_t cudaProfilerStart();
extern "C" cudaError_t cudaProfilerStop();

namespace cublas_lazy::test {
namespace {

constexpr const char* ptx = R"(
.version 7.0
.target sm_75
.address_size 64
.visible .global .u32 stored = 6;
.visible .global .attribute(.managed) .u32 shared_with_host = 7;
.visible .entry store(.param .u32 value) {
  .reg .u32 r;
  ld.param.u32 r, [value];
  st.global.u32 [stored], r;
  ret;
})";

void libraries(Script& script) {
  script.context = "libraries";
  cudaLibrary_t library = nullptr;
  cudaKernel_t kernel = nullptr;
  cudaKernel_t listed = nullptr;
  void* address = nullptr;
  size_t bytes = 0;
  unsigned count = 0;
  WORKS(cudaLibraryLoadData(&library, ptx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  WORKS(cudaLibraryGetKernel(&kernel, library, "store"));
  CHECK(cudaLibraryGetKernel(&listed, library, "other"));
  WORKS(cudaLibraryGetKernelCount(&count, library));
  WORKS(cudaLibraryEnumerateKernels(&listed, 1, library));
  HOLDS(count == 1 && listed == kernel);
  WORKS(cudaKernelSetAttributeForDevice(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000,
                                        0));
  CHECK(
      cudaKernelSetAttributeForDevice(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 1, 99));
  cudaFuncAttributes attributes{};
  WORKS(cudaFuncGetAttributes(&attributes, kernel));
  WORKS(launch(kernel, 99));
  WORKS(cudaLibraryGetGlobal(&address, &bytes, library, "stored"));
  HOLDS(attributes.maxDynamicSharedSizeBytes == 60000 && bytes == 4 &&
        read(static_cast<int*>(address)) == 99);
  WORKS(cudaLibraryGetManaged(&address, nullptr, library, "shared_with_host"));
  HOLDS(read(static_cast<int*>(address)) == 7);
  CHECK(cudaLibraryGetUnifiedFunction(&address, library, "store"));

  cudaGraph_t graph = nullptr;
  cudaGraphNode_t node = nullptr;
  void* argument = &count;
  cudaKernelNodeParams parameters{kernel, 1, 1, 0, &argument, nullptr};
  cudaGraphCreate(&graph, 0);
  WORKS(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &parameters));
  CHECK(cudaGraphKernelNodeGetParams(node, &(parameters = {})));
  NOTE(parameters.func == kernel);
  cudaGraphDestroy(graph);
  WORKS(cudaLibraryUnload(library));

  const std::filesystem::path file =
      std::filesystem::temp_directory_path() / concat("transcribed", getpid(), ".ptx");
  std::ofstream(file) << ptx;
  WORKS(cudaLibraryLoadFromFile(&library, file.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  cudaLibraryUnload(library);
  std::filesystem::remove(file);
  CHECK(
      cudaLibraryLoadFromFile(&library, "/no/such/file", nullptr, nullptr, 0, nullptr, nullptr, 0));
  script.context.clear();
}

void the_programs_kernels(Script& script) {
  cudaKernel_t handle = nullptr;
  cudaFunction_t function = nullptr;
  const char zero = 0;
  char mark = 0;
  cudaMemcpyToSymbol(device_variable(), &zero, 1, 5, cudaMemcpyHostToDevice);
  WORKS(cudaGetKernel(&handle, marking_kernel()));
  WORKS(cudaLaunchKernel(handle, 1, 1, nullptr, 0, nullptr));
  cudaMemcpyFromSymbol(&mark, device_variable(), 1, 5, cudaMemcpyDeviceToHost);
  HOLDS(mark == 77);
  CHECK(cudaGetKernel(&handle, device_variable()));
  CHECK(cudaGetKernel(nullptr, idle_kernel()));
  WORKS(cudaGetFuncBySymbol(&function, idle_kernel()));
  CHECK(cudaGetFuncBySymbol(&function, device_variable()));
  CHECK(cudaGetFuncBySymbol(&function, nullptr));

  const char* name = "";
  size_t offset = 0;
  size_t size = 0;
  WORKS(cudaFuncGetName(&name, adding_kernel()));
  WORKS(cudaFuncGetParamInfo(adding_kernel(), 1, &offset, &size));
  HOLDS(std::strstr(name, "add") != nullptr && offset == 8 && size == 4);
  CHECK(cudaFuncGetParamInfo(adding_kernel(), 2, &offset, &size));
  WORKS(cudaFuncSetSharedMemConfig(idle_kernel(), cudaSharedMemBankSizeDefault));
  WORKS(cudaOccupancyAvailableDynamicSMemPerBlock(&size, adding_kernel(), 8, 128));
  NOTE(size);

  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {2, 1, 1};
  const cudaLaunchConfig_t in_clusters{64, 128, 0, nullptr, &cluster, 1};
  int most = 0;
  CHECK(cudaOccupancyMaxActiveClusters(&most, adding_kernel(), &in_clusters));
  NOTE(most);
  CHECK(cudaOccupancyMaxPotentialClusterSize(&most, adding_kernel(), &in_clusters));
  NOTE(most);
}

void stream_attributes(Script& script) {
  std::array<cudaStream_t, 2> streams{};
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  cudaLaunchAttributeValue value{};
  value.syncPolicy = cudaSyncPolicyYield;
  WORKS(cudaStreamSetAttribute(streams[0], cudaLaunchAttributeSynchronizationPolicy, &value));
  WORKS(cudaStreamCopyAttributes(streams[1], streams[0]));
  WORKS(
      cudaStreamGetAttribute(streams[1], cudaLaunchAttributeSynchronizationPolicy, &(value = {})));
  HOLDS(value.syncPolicy == cudaSyncPolicyYield);
  CHECK(cudaStreamGetAttribute(streams[1], cudaLaunchAttributeCooperative, &value));
  CHECK(cudaStreamSetAttribute(streams[1], cudaLaunchAttributePriority, nullptr));
  std::array<unsigned long long, 3> ids{};
  WORKS(cudaStreamGetId(nullptr, ids.data()));
  WORKS(cudaStreamGetId(cudaStreamPerThread, &ids[1]));
  WORKS(cudaStreamGetId(streams[0], &ids[2]));
  NOTE(ids[0] == ids[1]);
  int device = -1;
  WORKS(cudaStreamGetDevice(streams[0], &device));
  HOLDS(device == 0 && ids[2] != ids[0]);
  WORKS(cudaCtxResetPersistingL2Cache());
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
}

void more_of_a_device(Script& script) {
  int number = -1;
  cudaDeviceProp wanted{};
  wanted.major = 3;
  WORKS(cudaChooseDevice(&number, &wanted));
  HOLDS(number == 0);
  CHECK(cudaChooseDevice(&number, nullptr));
  WORKS(cudaInitDevice(0, 0, 0));
  CHECK(cudaInitDevice(99, 0, 0));
  CHECK(cudaInitDevice(0, 0, 2));
  std::thread([&] {
    std::array ordinals{0, 99};
    WORKS(cudaSetValidDevices(ordinals.data(), 1));
    CHECK(cudaSetValidDevices(&ordinals[1], 1));
    CHECK(cudaSetValidDevices(nullptr, 1));
    CHECK(cudaSetValidDevices(ordinals.data(), -1));
    WORKS(cudaSetValidDevices(nullptr, 0));
  }).join();

  cudaSharedMemConfig banks{};
  WORKS(cudaDeviceGetSharedMemConfig(&banks));
  WORKS(cudaDeviceSetSharedMemConfig(banks));
  CHECK(cudaDeviceGetP2PAttribute(&number, cudaDevP2PAttrAccessSupported, 0, 0));
  unsigned capabilities = 0;
  const cudaAtomicOperation adding = cudaAtomicOperationIntegerAdd;
  CHECK(cudaDeviceGetHostAtomicCapabilities(&capabilities, &adding, 1, 0));
  NOTE(capabilities);
  CHECK(cudaDeviceGetP2PAtomicCapabilities(&capabilities, &adding, 1, 0, 0));
  CHECK(cudaDeviceFlushGPUDirectRDMAWrites(cudaFlushGPUDirectRDMAWritesTargetCurrentDevice,
                                           cudaFlushGPUDirectRDMAWritesToOwner));
  cudaAsyncCallbackHandle_t callback = nullptr;
  CHECK(cudaDeviceRegisterAsyncNotification(
      0, [](cudaAsyncNotificationInfo_t*, void*, cudaAsyncCallbackHandle_t) {}, nullptr,
      &callback));
  CHECK(cudaDeviceUnregisterAsyncNotification(0, callback));
  WORKS(cudaProfilerStart());
  WORKS(cudaProfilerStop());
}

void the_driver(Script& script) {
  for (const char* name : {"cuMemcpyAsync", "cuMemPoolCreate", "cuNothing"}) {
    script.context = name;
    void* address = nullptr;
    cudaDriverEntryPointQueryResult outcome{};
    CHECK(cudaGetDriverEntryPointByVersion(name, &address, 11000, cudaEnableDefault, &outcome));
    Dl_info symbol{};
    dladdr(address, &symbol);
    script.note("it is",
                concat(int{outcome}, " ", symbol.dli_sname != nullptr ? symbol.dli_sname : "null"));
    CHECK(cudaGetDriverEntryPoint(name, &address, cudaEnableDefault, &outcome));
    script.note("it is", concat(int{outcome}));
  }
  script.context.clear();
  const void* table = nullptr;
  const cudaUUID_t unknown{};
  CHECK(cudaGetExportTable(&table, &unknown));

  int messages = 0;
  cudaLogsCallbackHandle listener = nullptr;
  cudaLogIterator start = 0;
  WORKS(cudaLogsCurrent(&start, 0));
  WORKS(cudaLogsRegisterCallback(
      [](void* count, cudaLogLevel, char*, size_t) { ++*static_cast<int*>(count); }, &messages,
      &listener));
  CHECK(cudaStreamGetId(nullptr, nullptr));
  WORKS(cudaLogsUnregisterCallback(listener));
  std::array<char, 4096> text{};
  size_t size = text.size();
  WORKS(cudaLogsDumpToMemory(&start, text.data(), &size, 0));
  WORKS(cudaLogsDumpToFile(nullptr, "/dev/null", 0));
  NOTE(messages > 0);
}

}  // namespace

void script_libraries(Script& script) {
  for (auto* part :
       {libraries, the_programs_kernels, stream_attributes, more_of_a_device, the_driver})
    part(script);
}

}  // namespace cublas_lazy::test
