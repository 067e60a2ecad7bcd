// Devices, streams, events, graphs and kernels.
#include <array>

#include "tests/differential/script.hpp"

namespace cublas_lazy::test {
namespace {

void query_device(Script& script, int device) {
  script.context = concat("device ", device);
  cudaDeviceProp properties{};
  std::array<char, 32> text{};
  int number = 0;
  WATCH(cudaSetDevice(device));
  WATCH(cudaGetDeviceProperties(&properties, device));
  script.note("uuid", std::to_string(std::hash<std::string_view>()({properties.uuid.bytes, 16})));
  WATCH(cudaGetDeviceProperties(nullptr, device));
  WATCH(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, device));
  WATCH(cudaDeviceGetAttribute(&number, cudaDeviceAttr{}, device));
  WATCH(cudaDeviceGetAttribute(nullptr, cudaDevAttrWarpSize, device));
  WATCH(cudaDeviceGetPCIBusId(text.data(), 32, device));
  WATCH(cudaDeviceGetByPCIBusId(&number, text.data()));
  WATCH(cudaDeviceGetPCIBusId(text.data(), 2, device));
  WATCH(cudaDeviceCanAccessPeer(&number, 0, device));
  NOTE(number);
  WATCH(cudaDeviceEnablePeerAccess(device, 0));
  WATCH(cudaDeviceDisablePeerAccess(device));
}

void launch_with(Script& script, const char* name, cudaLaunchAttribute attribute) {
  script.context = name;
  const cudaLaunchConfig_t launch{dim3(4), dim3(32), 0, nullptr, &attribute, 1};
  WATCH(cudaLaunchKernelExC(&launch, idle_kernel(), nullptr));
}

void launch_with_attributes(Script& script) {
  cudaLaunchAttribute attribute{};
  launch_with(script, "ignored", attribute);
  attribute.val.cooperative = 1;
  for (const auto& [name, id] :
       {std::pair("cooperative", cudaLaunchAttributeCooperative),
        std::pair("dependent", cudaLaunchAttributeProgrammaticStreamSerialization),
        std::pair("priority", cudaLaunchAttributePriority),
        std::pair("unknown", static_cast<cudaLaunchAttributeID>(31))}) {
    attribute.id = id;
    launch_with(script, name, attribute);
  }
  attribute.id = cudaLaunchAttributeClusterDimension;
  attribute.val.clusterDim = {2, 1, 1};
  launch_with(script, "clusters", attribute);
  attribute.val.clusterDim = {3, 1, 1};
  launch_with(script, "uneven clusters", attribute);
}

}  // namespace

void script_devices(Script& script) {
  for (const int device : {0, -1, 99}) query_device(script, device);
  script.context.clear();
  int number = 0;
  unsigned flags = 0;
  size_t limit = 0;
  cudaFuncCache cache{};
  WATCH(cudaDeviceSynchronize());
  WATCH(cudaGetDeviceCount(&number));
  WATCH(cudaGetDeviceCount(nullptr));
  WATCH(cudaGetDevice(&number));
  WATCH(cudaGetDevice(nullptr));
  WATCH(cudaGetDeviceFlags(&flags));
  NOTE(flags);
  WATCH(cudaGetDeviceFlags(nullptr));
  WATCH(cudaSetDeviceFlags(flags));
  WATCH(cudaSetDeviceFlags(3));
  WATCH(cudaSetDeviceFlags(0x1000));
  WATCH(cudaDeviceGetLimit(&limit, cudaLimitStackSize));
  WATCH(cudaDeviceSetLimit(cudaLimitStackSize, limit));
  WATCH(cudaDeviceGetLimit(nullptr, cudaLimitStackSize));
  WATCH(cudaDeviceGetLimit(&limit, static_cast<cudaLimit>(7)));
  WATCH(cudaDeviceGetCacheConfig(&cache));
  WATCH(cudaDeviceSetCacheConfig(cache));
  WATCH(cudaDeviceGetStreamPriorityRange(&number, nullptr));
  WATCH(cudaRuntimeGetVersion(&number));
  WATCH(cudaRuntimeGetVersion(nullptr));
  WATCH(cudaDriverGetVersion(&number));
  WATCH(cudaDriverGetVersion(nullptr));
  WATCH(cudaCreateChannelDesc(8, 0, 0, 0, cudaChannelFormatKindSigned).x);
  CHECK((cudaSetDevice(99), cudaPeekAtLastError()));
  CHECK((cudaSetDevice(99), cudaGetLastError()));
  CHECK((cudaSetDevice(99), cudaSetDevice(0)));
  for (const int error : {0, 1, 2, 9, 12, 13, 21, 98, 101, 400, 700}) {
    script.context = concat("error ", error);
    script.note("cudaGetErrorName()", cudaGetErrorName(static_cast<cudaError_t>(error)));
    script.note("cudaGetErrorString()", cudaGetErrorString(static_cast<cudaError_t>(error)));
  }
}

void script_streams(Script& script) {
  cudaStream_t stream = nullptr;
  cudaEvent_t event = nullptr;
  cudaEvent_t untimed = nullptr;
  unsigned flags = 0;
  int priority = 0;
  float time = 0;
  WATCH(cudaStreamCreate(&stream));
  WATCH(cudaStreamSynchronize(stream));
  WATCH(cudaStreamDestroy(stream));
  WATCH(cudaStreamCreateWithPriority(&stream, 0, -100));
  WATCH(cudaStreamGetPriority(stream, &priority));
  NOTE(priority);
  WATCH(cudaStreamDestroy(stream));
  WATCH(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  WATCH(cudaStreamGetFlags(stream, &flags));
  WATCH(cudaStreamGetFlags(stream, nullptr));
  WATCH(cudaStreamGetPriority(stream, nullptr));
  WATCH(cudaStreamCreate(nullptr));
  WATCH(cudaStreamCreateWithFlags(&stream, 8));
  WATCH(cudaStreamDestroy(nullptr));
  WATCH(cudaStreamSynchronize(nullptr));
  WATCH(cudaStreamQuery(nullptr));
  WATCH(cudaStreamQuery(stream));
  WATCH(cudaLaunchHostFunc(
      nullptr, [](void*) {}, nullptr));
  WATCH(cudaLaunchHostFunc(nullptr, nullptr, nullptr));
  const cudaStreamCallback_t callback = [](cudaStream_t, cudaError_t, void*) {};
  WATCH(cudaStreamAddCallback(nullptr, callback, nullptr, 0));
  WATCH(cudaStreamAddCallback(nullptr, callback, nullptr, 1));
  WATCH(cudaEventCreate(&event));
  WATCH(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  WATCH(cudaEventCreateWithFlags(&untimed, 0x100));
  WATCH(cudaEventCreate(nullptr));
  WATCH(cudaEventQuery(event));
  WATCH(cudaEventElapsedTime(&time, event, event));
  WATCH(cudaEventRecord(event, nullptr));
  WATCH(cudaEventRecord(nullptr, nullptr));
  WATCH((cudaEventRecord(event, nullptr), cudaEventQuery(event)));
  WATCH((cudaEventRecord(event, nullptr), cudaEventSynchronize(event)));
  WATCH((cudaEventRecord(event, nullptr), cudaEventElapsedTime(&time, event, event)));
  WATCH((cudaEventRecord(untimed, stream), cudaEventElapsedTime(&time, event, untimed)));
  WATCH(cudaEventElapsedTime(nullptr, event, event));
  WATCH(cudaStreamWaitEvent(stream, event, 0));
  WATCH(cudaStreamWaitEvent(stream, event, 8));
  WATCH(cudaStreamWaitEvent(stream, nullptr, 0));
  WATCH(cudaEventSynchronize(nullptr));
  WATCH(cudaEventDestroy(nullptr));
  WATCH(cudaEventDestroy(event));
  cudaEventDestroy(untimed);
  cudaStreamDestroy(stream);
}

void script_graphs(Script& script) {
  const MemoryKinds kinds;
  char* device = kinds.front().data;
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  cudaStreamCaptureStatus status{};
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  size_t count = 0;
  cudaStreamCreate(&stream);
  CHECK(cudaThreadExchangeStreamCaptureMode(&mode));
  CHECK(cudaStreamBeginCapture(cudaStreamLegacy, mode));
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaStreamBeginCapture(stream, mode));
  CHECK(cudaStreamIsCapturing(stream, &status));
  CHECK(cudaStreamIsCapturing(stream, nullptr));
  CHECK(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph, nullptr, nullptr, &count));
  CHECK(cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, nullptr, nullptr, nullptr));
  CHECK(cudaMemsetAsync(device, 0, 64, stream));
  CHECK(cudaMemcpy2DAsync(device, 100, device + 1000, 36, 20, 3, cudaMemcpyDefault, stream));
  CHECK(cudaLaunchKernel(idle_kernel(), 1, 1, nullptr, 0, stream));
  CHECK(cudaStreamEndCapture(stream, &graph));
  WATCH(cudaGraphGetNodes(graph, nullptr, &count));
  NOTE(count);
  WATCH(cudaGraphInstantiateWithFlags(&runnable, graph, 0x100));
  WATCH(cudaGraphInstantiate(&runnable, nullptr, 0));
  WATCH(cudaGraphInstantiate(&runnable, graph, 0));
  WATCH(cudaGraphLaunch(runnable, nullptr));
  WATCH(cudaGraphLaunch(nullptr, nullptr));
  WATCH(cudaGraphExecDestroy(runnable));
  WATCH(cudaGraphDestroy(graph));
  WATCH(cudaGraphDestroy(nullptr));

  void* memory = nullptr;
  const auto during_capture = [&](const char* text, const std::function<int()>& call) {
    script.context = concat("capturing ", text);
    cudaStreamBeginCapture(stream, mode);
    script.check(text, call);
    CHECK(cudaStreamEndCapture(stream, &graph));
  };
#define CAPTURING(call) during_capture(#call, [&] { return static_cast<int>(call); })
  CAPTURING(cudaMemcpy(device, device + 64, 8, cudaMemcpyDeviceToDevice));
  CAPTURING(cudaMemcpy(kinds.back().data, device, 8, cudaMemcpyDeviceToHost));
  CAPTURING(cudaMemset(device, 0, 8));
  CAPTURING(cudaMalloc(&memory, 8));
  CAPTURING(cudaFree(nullptr));
  CAPTURING(cudaStreamSynchronize(stream));
  CAPTURING(cudaDeviceSynchronize());

  cublasHandle_t handle = nullptr;
  cublasHandle_t other = nullptr;
  float result = 0;
  cublasCreate(&handle);
  cublasSetStream(handle, stream);
  CAPTURING(cublasSasum(handle, 8, reinterpret_cast<float*>(device), 1, &result));
  CAPTURING(cublasSasum(handle, 0, reinterpret_cast<float*>(device), 1, &result));
  CAPTURING(cublasCreate(&other));
  CAPTURING(cublasDestroy(handle));
  cublasDestroy(other);
  cudaStreamDestroy(stream);
}

void script_kernels(Script& script) {
  cudaFuncAttributes attributes{};
  int blocks = 0;
  const std::array<std::pair<const char*, const void*>, 3> kernels{
      {{"kernel", idle_kernel()}, {"no kernel", device_variable()}, {"null", nullptr}}};
  for (const auto& named : kernels) {
    script.context = named.first;
    const void* kernel = named.second;
    WATCH(cudaLaunchKernel(kernel, 2, 32, nullptr, 0, nullptr));
    WATCH(cudaLaunchCooperativeKernel(kernel, 2, 32, nullptr, 0, nullptr));
    WATCH(cudaFuncGetAttributes(&attributes, kernel));
    WATCH(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 15));
    WATCH(cudaFuncSetCacheConfig(kernel, cudaFuncCachePreferNone));
    WATCH(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, 32, 0));
    void* address = nullptr;
    size_t size = 0;
    WATCH(cudaGetSymbolAddress(&address, kernel));
    WATCH(cudaGetSymbolSize(&size, kernel));
  }
  script.context.clear();
  const void* kernel = idle_kernel();
  WATCH(cudaLaunchKernel(kernel, 0, 32, nullptr, 0, nullptr));
  WATCH(cudaLaunchKernel(kernel, 1, 0, nullptr, 0, nullptr));
  WATCH(cudaLaunchKernel(kernel, 1, 4096, nullptr, 0, nullptr));
  WATCH(cudaLaunchKernel(kernel, dim3(1, 1 << 16), 32, nullptr, 0, nullptr));
  WATCH(cudaLaunchKernel(kernel, 1, 32, nullptr, 1 << 20, nullptr));
  WATCH(cudaLaunchCooperativeKernel(kernel, 1 << 20, 32, nullptr, 0, nullptr));
  WATCH(cudaLaunchCooperativeKernel(kernel, 1, 4096, nullptr, 0, nullptr));
  WATCH(cudaFuncGetAttributes(nullptr, kernel));
  WATCH(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
  WATCH(cudaFuncSetAttribute(kernel, cudaFuncAttribute{}, 1));
  WATCH(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, kernel, 32, 0, 1));
  WATCH(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, kernel, 32, 0, 8));
  WATCH(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, 0, 0));
  WATCH(cudaOccupancyMaxActiveBlocksPerMultiprocessor(nullptr, kernel, 32, 0));
  const cudaLaunchConfig_t too_large{dim3(1), dim3(4096), 0, nullptr, nullptr, 0};
  WATCH(cudaLaunchKernelExC(&too_large, kernel, nullptr));
  launch_with_attributes(script);
}

}  // namespace cublas_lazy::test
