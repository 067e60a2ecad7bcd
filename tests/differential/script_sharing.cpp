// Memory pools, batched copies, and what is shared with other processes and APIs.
#include <cuda.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "tests/differential/script.hpp"

namespace cublas_lazy::test {
namespace {

constexpr cudaMemLocation on_device{cudaMemLocationTypeDevice, 0};

struct SharedByIpc {
  cudaIpcMemHandle_t memory;
  cudaIpcEventHandle_t event;
};

void pools(Script& script) {
  cudaMemPool_t usual = nullptr;
  cudaMemPool_t pool = nullptr;
  cudaMemPool_t found = nullptr;
  cudaMemLocation location = on_device;
  cudaMemPoolProps properties{};
  CHECK(cudaMemPoolCreate(&pool, &properties));
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = location;
  WORKS(cudaMemPoolCreate(&pool, &properties));
  WORKS(cudaDeviceGetDefaultMemPool(&usual, 0));
  CHECK(cudaDeviceGetDefaultMemPool(&found, 99));
  WORKS(cudaDeviceSetMemPool(0, pool));
  WORKS(cudaMemGetMemPool(&found, &location, cudaMemAllocationTypePinned));
  HOLDS(found == pool);
  WORKS(cudaMemSetMemPool(&location, cudaMemAllocationTypePinned, usual));
  WORKS(cudaDeviceGetMemPool(&found, 0));
  HOLDS(found == usual);
  WORKS(cudaMemGetDefaultMemPool(&found, &location, cudaMemAllocationTypePinned));

  uint64_t bytes = UINT64_MAX;
  void* memory = nullptr;
  WORKS(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &bytes));
  CHECK(cudaMallocFromPoolAsync(&memory, 0, pool, nullptr));
  WORKS(cudaMallocFromPoolAsync(&memory, 5000, pool, nullptr));
  WORKS(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &bytes));
  HOLDS(bytes == 5000);
  const cudaMemAccessDesc access{location, cudaMemAccessFlagsProtReadWrite};
  cudaMemAccessFlags flags{};
  WORKS(cudaMemPoolSetAccess(pool, &access, 1));
  WORKS(cudaMemPoolGetAccess(&flags, pool, &location));
  HOLDS(flags == access.flags);
  WORKS(cudaFreeAsync(memory, nullptr));
  cudaDeviceSynchronize();
  WORKS(cudaMemPoolTrimTo(pool, 0));
  WORKS(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &bytes));
  HOLDS(bytes == 0);
  WORKS(cudaMemPoolDestroy(pool));
  CHECK(cudaMemPoolDestroy(usual));
}

/// Some containers cannot share a pool, so this only compares.
void shared_pools(Script& script) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.handleTypes = cudaMemHandleTypePosixFileDescriptor;
  properties.location = on_device;
  cudaMemPool_t pool = nullptr;
  cudaMemPool_t imported = nullptr;
  intptr_t descriptor = 0;
  void* memory = nullptr;
  void* view = nullptr;
  cudaMemPoolPtrExportData data{};
  CHECK(cudaMemPoolCreate(&pool, &properties));
  if (pool == nullptr) return;
  CHECK(cudaMemPoolExportToShareableHandle(&descriptor, pool, properties.handleTypes, 0));
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  CHECK(cudaMemPoolImportFromShareableHandle(&imported, reinterpret_cast<void*>(descriptor),
                                             properties.handleTypes, 0));
  CHECK(cudaMallocFromPoolAsync(&memory, 64, pool, nullptr));
  CHECK(cudaMemPoolExportPointer(&data, memory));
  CHECK(cudaMemPoolImportPointer(&view, imported, &data));
  cudaFree(view);
  cudaFree(memory);
  cudaMemPoolDestroy(imported);
  cudaMemPoolDestroy(pool);
  cudaGetLastError();
}

void batches(Script& script) {
  const MemoryKinds kinds;
  char* device = kinds[0].data;
  void* managed = kinds[1].data;
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  const std::array<char, 4> host{1, 2, 3, 4};
  const std::array<void*, 2> to{device, device + 8};
  const std::array<const void*, 2> from{host.data(), &host[2]};
  std::array<size_t, 2> sizes{2, 2};
  cudaMemcpyAttributes attributes{cudaMemcpySrcAccessOrderDuringApiCall, {}, {}, 0};
  size_t first = 0;
  WORKS(cudaMemcpyBatchAsync(to.data(), from.data(), sizes.data(), 2, &attributes, &first, 1,
                             stream));
  CHECK(cudaMemcpyBatchAsync(to.data(), from.data(), sizes.data(), 2, &attributes, &first, 1,
                             nullptr));
  cudaMemcpy3DBatchOp operation{};
  operation.src.type = operation.dst.type = cudaMemcpyOperandTypePointer;
  operation.src.op.ptr = {device, 8, 2, {}};
  operation.dst.op.ptr = {device + 32, 2, 2, {}};
  operation.extent = {2, 2, 1};
  operation.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
  WORKS(cudaMemcpy3DBatchAsync(1, &operation, 0, stream));
  HOLDS(read(reinterpret_cast<int*>(device + 32)) == 0x04030201);
  CHECK(cudaMemcpy3DBatchAsync(1, &operation, 0, nullptr));

  cudaMemLocation location = on_device;
  sizes[0] = kind_bytes;
  CHECK(cudaMemPrefetchBatchAsync(&managed, sizes.data(), 1, &location, &first, 1, 0, stream));
  CHECK(cudaMemDiscardBatchAsync(&managed, sizes.data(), 1, 0, stream));
  CHECK(cudaMemDiscardBatchAsync(&managed, sizes.data(), 1, 0, nullptr));
  CHECK(cudaMemDiscardAndPrefetchBatchAsync(&managed, sizes.data(), 1, &location, &first, 1, 0,
                                            stream));
  cudaStreamSynchronize(stream);
  CHECK(cudaMemAdvise(managed, kind_bytes, cudaMemAdviseSetPreferredLocation,
                      {cudaMemLocationTypeHostNuma, 0}));
  CHECK(cudaMemAdvise(managed, kind_bytes, cudaMemAdviseSetReadMostly, on_device));
  int is_read_mostly = 0;
  void* answer = &is_read_mostly;
  size_t size = sizeof is_read_mostly;
  auto wanted = cudaMemRangeAttributeReadMostly;
  CHECK(cudaMemRangeGetAttributes(&answer, &size, &wanted, 1, managed, kind_bytes));
  NOTE(is_read_mostly);
  cudaStreamDestroy(stream);
}

void ipc(Script& script) {
  int* number = nullptr;
  cudaEvent_t event = nullptr;
  SharedByIpc shared{};
  cudaMalloc(reinterpret_cast<void**>(&number), sizeof *number);
  cudaMemset(number, 0, sizeof *number);
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming | cudaEventInterprocess);
  cudaEventRecord(event, nullptr);
  WORKS(cudaIpcGetMemHandle(&shared.memory, number));
  WORKS(cudaIpcGetEventHandle(&shared.event, event));
  CHECK(cudaIpcGetMemHandle(&shared.memory, nullptr));
  CHECK(cudaIpcCloseMemHandle(number));
  cudaIpcGetMemHandle(&shared.memory, number);
  if (script.pass == Script::Pass::watching) {
    const std::string command = std::filesystem::read_symlink("/proc/self/exe").string() + " ipc";
    // NOLINTNEXTLINE(bugprone-command-processor): it starts this very program.
    std::FILE* child = popen(command.c_str(), "w");
    std::fwrite(&shared, sizeof shared, 1, child);
    HOLDS(pclose(child) == 0 && read(number) == 42);
  }
  cudaEventDestroy(event);
  cudaFree(number);
}

template <class Call>
Call* driver_call(const char* name) {
  void* address = nullptr;
  cudaGetDriverEntryPointByVersion(name, &address, 12000, cudaEnableDefault, nullptr);
  return reinterpret_cast<Call*>(address);
}

/// A file descriptor for memory, as a graphics API would give one.
int exported_memory(size_t bytes) {
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  CUmemGenericAllocationHandle handle = 0;
  int descriptor = -1;
#define DRIVER(name) driver_call<decltype(name)>(#name)
  if (DRIVER(cuMemCreate)(&handle, bytes, &properties, 0) != CUDA_SUCCESS) return -1;
  DRIVER(cuMemExportToShareableHandle)(&descriptor, handle, properties.requestedHandleTypes, 0);
  DRIVER(cuMemRelease)(handle);
  return descriptor;
}

/// Only a graphics API makes semaphores, so their calls are compared without any.
void external_objects(Script& script) {
  cudaExternalMemory_t memory = nullptr;
  cudaExternalMemoryHandleDesc of_memory{};
  CHECK(cudaImportExternalMemory(&memory, nullptr));
  CHECK(cudaImportExternalMemory(&memory, &of_memory));
  of_memory.type = cudaExternalMemoryHandleTypeOpaqueFd;
  of_memory.size = size_t{2} << 20;
  of_memory.handle.fd = exported_memory(of_memory.size);
  CHECK(cudaImportExternalMemory(&memory, &of_memory));
  void* buffer = nullptr;
  const cudaExternalMemoryBufferDesc part{0, 4096, 0, {}};
  CHECK(cudaExternalMemoryGetMappedBuffer(&buffer, memory, &part));
  CHECK(cudaMemset(buffer, 1, 4096));
  cudaMipmappedArray_t array = nullptr;
  const cudaExternalMemoryMipmappedArrayDesc image{
      0, {32, 0, 0, 0, cudaChannelFormatKindFloat}, {16, 16, 0}, 0, 1, {}};
  CHECK(cudaExternalMemoryGetMappedMipmappedArray(&array, memory, &image));
  cudaFreeMipmappedArray(array);
  cudaFree(buffer);
  CHECK(cudaDestroyExternalMemory(memory));

  cudaExternalSemaphore_t semaphore = nullptr;
  const cudaExternalSemaphoreHandleDesc of_semaphore{};
  const cudaExternalSemaphoreSignalParams signal{};
  const cudaExternalSemaphoreWaitParams wait{};
  CHECK(cudaImportExternalSemaphore(&semaphore, &of_semaphore));
  CHECK(cudaSignalExternalSemaphoresAsync(&semaphore, &signal, 0, nullptr));
  CHECK(cudaWaitExternalSemaphoresAsync(&semaphore, &wait, 0, nullptr));
  CHECK(cudaDestroyExternalSemaphore(nullptr));
  CHECK(cudaDeviceGetNvSciSyncAttributes(nullptr, 0, 0));

  cudaGraph_t graph = nullptr;
  cudaGraphNode_t node = nullptr;
  cudaExternalSemaphoreSignalNodeParams signalling{&semaphore, &signal, 0};
  cudaExternalSemaphoreWaitNodeParams waiting{&semaphore, &wait, 0};
  cudaGraphCreate(&graph, 0);
  CHECK(cudaGraphAddExternalSemaphoresSignalNode(&node, graph, nullptr, 0, &signalling));
  CHECK(cudaGraphExternalSemaphoresSignalNodeSetParams(node, &signalling));
  CHECK(cudaGraphExternalSemaphoresSignalNodeGetParams(node, &signalling));
  CHECK(cudaGraphExecExternalSemaphoresSignalNodeSetParams(nullptr, node, &signalling));
  CHECK(cudaGraphAddExternalSemaphoresWaitNode(&node, graph, nullptr, 0, &waiting));
  CHECK(cudaGraphExternalSemaphoresWaitNodeSetParams(node, &waiting));
  CHECK(cudaGraphExternalSemaphoresWaitNodeGetParams(node, &waiting));
  CHECK(cudaGraphExecExternalSemaphoresWaitNodeSetParams(nullptr, node, &waiting));
  cudaGraphDestroy(graph);
}

}  // namespace

int serve_ipc() {
  SharedByIpc shared{};
  void* number = nullptr;
  cudaEvent_t event = nullptr;
  const int answer = 42;
  const bool is_done =
      std::fread(&shared, sizeof shared, 1, stdin) == 1 &&
      cudaIpcOpenEventHandle(&event, shared.event) == cudaSuccess &&
      cudaEventSynchronize(event) == cudaSuccess &&
      cudaIpcOpenMemHandle(&number, shared.memory, cudaIpcMemLazyEnablePeerAccess) == cudaSuccess &&
      cudaMemcpy(number, &answer, sizeof answer, cudaMemcpyHostToDevice) == cudaSuccess &&
      cudaDeviceSynchronize() == cudaSuccess && cudaIpcCloseMemHandle(number) == cudaSuccess;
  return is_done ? 0 : 1;
}

void script_sharing(Script& script) {
  for (auto* part : {pools, shared_pools, batches, ipc, external_objects}) part(script);
}

}  // namespace cublas_lazy::test
