// Allocations, copies and fills.
#include "tests/differential/script.hpp"

namespace cublas_lazy::test {
namespace {

constexpr auto to_device = cudaMemcpyHostToDevice;
constexpr auto to_host = cudaMemcpyDeviceToHost;
constexpr auto inferred = cudaMemcpyDefault;

void copy_between(Script& script, const MemoryKind& source, const MemoryKind& target) {
  const char* from = source.data;
  char* to = target.data + kind_bytes / 2;
  const std::string pair = concat(source.name, " to ", target.name);
  for (const auto kind :
       {cudaMemcpyHostToHost, to_device, to_host, cudaMemcpyDeviceToDevice, inferred}) {
    script.context = concat(pair, ", kind ", int{kind});
    WATCH(cudaMemcpy(to, from, 64, kind));
    WATCH(cudaMemcpyAsync(to, from, 64, kind, nullptr));
    WATCH(cudaMemcpy2D(to, 100, from, 36, 20, 3, kind));
    WATCH(cudaMemcpy2DAsync(to, 100, from, 36, 20, 3, kind, nullptr));
  }
  script.context = pair;
  WATCH(cudaMemcpy(to, from, 1 << 20, inferred));
  WATCH(cudaMemcpyAsync(to, from, 1 << 20, inferred, nullptr));
  WATCH(cudaMemcpy2D(to, 64, from, 64, 64, 3, inferred));
  WATCH(cudaMemcpyPeer(to, 0, from, 0, 64));
  WATCH(cudaMemcpyPeerAsync(to, 0, from, 0, 64, nullptr));
  WATCH(cublasSetVector(8, 4, from, 1, to, 1));
  WATCH(cublasGetVector(8, 4, from, 1, to, 1));
  WATCH(cublasSetMatrix(3, 3, 4, from, 5, to, 7));
  WATCH(cublasGetMatrix(3, 3, 4, from, 5, to, 7));
  WATCH(cublasSetVectorAsync(8, 4, from, 2, to, 1, nullptr));
  WATCH(cublasGetMatrixAsync(3, 3, 4, from, 3, to, 3, nullptr));
}

void fill_and_copy_symbols(Script& script, const MemoryKind& memory) {
  script.context = memory.name;
  char* data = memory.data;
  const void* symbol = device_variable();
  WATCH(cudaMemset(data, 0, 64));
  WATCH(cudaMemset(data, 0, kind_bytes));
  WATCH(cudaMemset(data, 0, 0));
  WATCH(cudaMemsetAsync(data, 0, 64, nullptr));
  WATCH(cudaMemset2D(data, 64, 0, 32, 8));
  WATCH(cudaMemset2D(data, 64, 0, 32, 1));
  WATCH(cudaMemset2DAsync(data, 64, 0, 32, 8, nullptr));
  WATCH(cudaMemset2D(data, 16, 0, 32, 8));
  WATCH(cudaMemset2D(data, 16, 0, 32, 1));
  for (const auto kind :
       {cudaMemcpyHostToHost, to_device, to_host, cudaMemcpyDeviceToDevice, inferred}) {
    script.context = concat(memory.name, ", kind ", int{kind});
    WATCH(cudaMemcpyToSymbol(symbol, data, 64, 0, kind));
    WATCH(cudaMemcpyFromSymbol(data, symbol, 64, 0, kind));
    WATCH(cudaMemcpyToSymbolAsync(symbol, data, 64, 0, kind, nullptr));
    WATCH(cudaMemcpyFromSymbolAsync(data, symbol, 64, 0, kind, nullptr));
  }
}

void copy_wrongly(Script& script, char* device, char* host) {
  script.context.clear();
  const auto unknown = static_cast<cudaMemcpyKind>(7);
  WATCH(cudaMemcpy(device, host, 0, to_device));
  WATCH(cudaMemcpy(nullptr, nullptr, 0, to_device));
  WATCH(cudaMemcpy(nullptr, host, 8, to_device));
  WATCH(cudaMemcpy(device, nullptr, 8, to_device));
  WATCH(cudaMemcpy(device, host, 8, unknown));
  WATCH(cudaMemcpy(device, host, 0, unknown));
  WATCH(cudaMemcpyAsync(device, host, 8, unknown, nullptr));
  WATCH(cudaMemcpy(device + kind_bytes - 4, host, 8, to_device));
  WATCH(cudaMemcpy2D(device, 8, host, 16, 16, 2, to_device));
  WATCH(cudaMemcpy2D(device, 16, host, 8, 16, 2, to_device));
  WATCH(cudaMemcpy2D(device, 8, host, 8, 16, 1, to_device));
  WATCH(cudaMemcpy2D(device, 8, host, 8, 16, 0, to_device));
  WATCH(cudaMemcpy2D(device, 0, host, 0, 0, 2, to_device));
  WATCH(cudaMemcpy2D(device, 16, host, 16, 8, 2, unknown));
  WATCH(cudaMemcpy2D(device, 16, host, 16, 0, 2, unknown));
  WATCH(cudaMemcpy2D(device, kind_bytes, host, 16, 8, 2, to_device));
  WATCH(cudaMemcpy2DAsync(device, 8, host, 8, 16, 1, to_device, nullptr));
  WATCH(cudaMemcpyPeer(device, 99, device + 64, 0, 8));
  WATCH(cudaMemcpyPeer(device, 99, device + 64, 0, 0));
  WATCH(cudaMemcpyPeerAsync(device, 0, device + 64, 99, 8, nullptr));
  WATCH(cudaMemcpyPeerAsync(device, 0, device + 64, 99, 0, nullptr));
  WATCH(cudaMemset(nullptr, 0, 8));
  WATCH(cudaMemset(nullptr, 0, 0));
  WATCH(cudaMemset(device + kind_bytes - 4, 0, 8));
  WATCH(cudaMemcpyToSymbol(device_variable(), host, 64, 200, to_device));
  WATCH(cudaMemcpyToSymbol(device_variable(), host, 0, 300, to_device));
  WATCH(cudaMemcpyToSymbol(host, host, 8, 0, to_device));
  WATCH(cudaMemcpyToSymbol(host, host, 0, 0, to_device));
  WATCH(cudaMemcpyFromSymbol(host, nullptr, 8, 0, to_host));
}

void ask_about(Script& script, const MemoryKind& memory) {
  script.context = memory.name;
  char* data = memory.data;
  cudaPointerAttributes attributes{};
  void* pointer = nullptr;
  unsigned flags = 0;
  int answer = 0;
  const cudaMemLocation gpu{cudaMemLocationTypeDevice, 0};
  const cudaMemLocation no_gpu{cudaMemLocationTypeDevice, 99};
  WATCH(cudaPointerGetAttributes(&attributes, data));
  NOTE(attributes.type);
  NOTE(attributes.device);
  NOTE(attributes.devicePointer == data);
  NOTE(attributes.hostPointer == data);
  WATCH(cudaHostGetDevicePointer(&pointer, data, 0));
  WATCH(cudaHostGetDevicePointer(&pointer, data, 1));
  WATCH(cudaHostGetFlags(&flags, data));
  NOTE(flags);
  WATCH(cudaMemAdvise(data, 4096, cudaMemAdviseSetPreferredLocation, gpu));
  WATCH(cudaMemAdvise(data, 4096, cudaMemAdviseUnsetPreferredLocation, gpu));
  WATCH(cudaMemAdvise(data, 4096, cudaMemAdviseSetPreferredLocation, no_gpu));
  WATCH(cudaMemAdvise(data, 0, cudaMemAdviseUnsetPreferredLocation, gpu));
  WATCH(cudaMemPrefetchAsync(data, 4096, gpu, 0, nullptr));
  WATCH(cudaMemPrefetchAsync(data, 4096, no_gpu, 0, nullptr));
  WATCH(cudaMemPrefetchAsync(data, 4096, gpu, 1, nullptr));
  WATCH(cudaMemPrefetchAsync(data, 0, gpu, 0, nullptr));
  WATCH(cudaMemRangeGetAttribute(&answer, 4, cudaMemRangeAttributeReadMostly, data, 4096));
  WATCH(cudaStreamAttachMemAsync(cudaStreamPerThread, data, 0, cudaMemAttachGlobal));
  WATCH(cudaFree(data + 256));
  WATCH(cudaFreeHost(data + 256));
  WATCH(cudaHostUnregister(data + 256));
}

}  // namespace

void script_copies(Script& script) {
  const MemoryKinds kinds;
  for (const MemoryKind& source : kinds) {
    for (const MemoryKind& target : kinds) copy_between(script, source, target);
    fill_and_copy_symbols(script, source);
  }
  copy_wrongly(script, kinds.front().data, kinds.back().data);
}

void script_memory(Script& script) {
  const MemoryKinds kinds;
  for (const MemoryKind& memory : kinds) ask_about(script, memory);
  void* made = nullptr;
  size_t pitch = 0;
  for (const size_t size : {size_t{0}, size_t{1000}, size_t{8} << 20}) {
    script.context = concat(size, " bytes");
    WATCH(cudaMalloc(&made, size));
    NOTE(made != nullptr);
    WATCH(cudaFree(made));
    WATCH(cudaMallocManaged(&made, size, cudaMemAttachGlobal));
    WATCH(cudaFree(made));
    WATCH(cudaMallocPitch(&made, &pitch, size, 3));
    NOTE(pitch);
    WATCH(cudaFree(made));
    WATCH(cudaMallocHost(&made, size));
    WATCH(cudaFreeHost(made));
    WATCH(cudaHostAlloc(&made, size, cudaHostAllocPortable));
    WATCH(cudaFreeHost(made));
    WATCH(cudaMallocAsync(&made, size, nullptr));
    WATCH(cudaFreeAsync(made, nullptr));
  }
  script.context.clear();
  char* pageable = kinds.back().data;
  WATCH(cudaHostRegister(pageable, 4096, 0));
  WATCH(cudaHostRegister(pageable + 8, 4096, 0));
  WATCH(cudaHostUnregister(pageable));
  WATCH(cudaHostRegister(pageable, 0, 0));
  WATCH(cudaHostRegister(pageable, 4096, 0x100));
  WATCH(cudaHostRegister(nullptr, 4096, 0));
  WATCH(cudaHostUnregister(nullptr));
  CHECK(cudaMalloc(&made, size_t{1} << 50));
  WATCH(cudaMalloc(nullptr, 8));
  WATCH(cudaMallocHost(nullptr, 8));
  WATCH(cudaMallocManaged(&made, 8, 0));
  WATCH(cudaMallocManaged(&made, 0, 0));
  WATCH(cudaMallocPitch(&made, nullptr, 8, 8));
  WATCH(cudaMallocAsync(nullptr, 8, nullptr));
  WATCH(cudaHostAlloc(&made, 8, 0x100));
  WATCH(cudaMemGetInfo(&pitch, &pitch));
  WATCH(cudaMemGetInfo(nullptr, nullptr));
  cudaPointerAttributes attributes{};
  WATCH(cudaPointerGetAttributes(&attributes, nullptr));
  WATCH(cudaPointerGetAttributes(nullptr, pageable));
  WATCH(cudaHostGetDevicePointer(nullptr, kinds[2].data, 0));
  WATCH(cudaHostGetFlags(nullptr, kinds[2].data));
}

}  // namespace cublas_lazy::test
