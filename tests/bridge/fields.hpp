// The fields of the adapted structs, by name. Whatever headers this is compiled with, it visits
// those that their struct has, so the compiler and not our tables says where each one lies.
#pragma once

#include <cuda_runtime_api.h>

#include <string>
#include <type_traits>
#include <vector>

namespace cublas_lazy::test {

struct FieldView {
  std::string name;
  unsigned char* bytes;
  size_t size;

  std::string value() const { return {bytes, bytes + size}; }

  /// Bytes that no other field has.
  std::string pattern() const {
    std::string text(size, '\0');
    const size_t hash = std::hash<std::string>()(name);
    for (size_t i = 0; i < size; ++i) text[i] = static_cast<char>((hash >> i % 8 * 8) + i);
    return text;
  }

  void set(const std::string& text) const { text.copy(reinterpret_cast<char*>(bytes), size); }
};

template <class Struct, class Access>
void add_field(std::vector<FieldView>& fields, Struct& value, const char* name, Access access) {
  if constexpr (std::is_invocable_v<Access, Struct&>) {
    auto* field = access(value);
    fields.push_back({name, reinterpret_cast<unsigned char*>(field), sizeof *field});
  }
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a member's name.
#define F(name) \
  add_field(fields, value, #name, [](auto& s) -> decltype(&s.name) { return &s.name; });

/// `Kind` is the type that the headers give; `Struct` differs from it only for CUDA 10.
template <class Kind, class Struct>
std::vector<FieldView> fields_as(Struct& value) {
  std::vector<FieldView> fields;
  // clang-format off
  if constexpr (std::is_same_v<Kind, cudaDeviceProp>) {
    F(name) F(uuid) F(luid) F(luidDeviceNodeMask) F(totalGlobalMem) F(sharedMemPerBlock)
    F(regsPerBlock) F(warpSize) F(memPitch) F(maxThreadsPerBlock) F(maxThreadsDim) F(maxGridSize)
    F(clockRate) F(totalConstMem) F(major) F(minor) F(textureAlignment) F(texturePitchAlignment)
    F(deviceOverlap) F(multiProcessorCount) F(kernelExecTimeoutEnabled) F(integrated)
    F(canMapHostMemory) F(computeMode) F(maxTexture1D) F(maxTexture1DMipmap) F(maxTexture1DLinear)
    F(maxTexture2D) F(maxTexture2DMipmap) F(maxTexture2DLinear) F(maxTexture2DGather)
    F(maxTexture3D) F(maxTexture3DAlt) F(maxTextureCubemap) F(maxTexture1DLayered)
    F(maxTexture2DLayered) F(maxTextureCubemapLayered) F(maxSurface1D) F(maxSurface2D)
    F(maxSurface3D) F(maxSurface1DLayered) F(maxSurface2DLayered) F(maxSurfaceCubemap)
    F(maxSurfaceCubemapLayered) F(surfaceAlignment) F(concurrentKernels) F(ECCEnabled) F(pciBusID)
    F(pciDeviceID) F(pciDomainID) F(tccDriver) F(asyncEngineCount) F(unifiedAddressing)
    F(memoryClockRate) F(memoryBusWidth) F(l2CacheSize) F(persistingL2CacheMaxSize)
    F(maxThreadsPerMultiProcessor) F(streamPrioritiesSupported) F(globalL1CacheSupported)
    F(localL1CacheSupported) F(sharedMemPerMultiprocessor) F(regsPerMultiprocessor)
    F(managedMemory) F(isMultiGpuBoard) F(multiGpuBoardGroupID) F(hostNativeAtomicSupported)
    F(singleToDoublePrecisionPerfRatio) F(pageableMemoryAccess) F(concurrentManagedAccess)
    F(computePreemptionSupported) F(canUseHostPointerForRegisteredMem) F(cooperativeLaunch)
    F(cooperativeMultiDeviceLaunch) F(sharedMemPerBlockOptin)
    F(pageableMemoryAccessUsesHostPageTables) F(directManagedMemAccessFromHost)
    F(maxBlocksPerMultiProcessor) F(accessPolicyMaxWindowSize) F(reservedSharedMemPerBlock)
    F(hostRegisterSupported) F(sparseCudaArraySupported) F(hostRegisterReadOnlySupported)
    F(timelineSemaphoreInteropSupported) F(memoryPoolsSupported) F(gpuDirectRDMASupported)
    F(gpuDirectRDMAFlushWritesOptions) F(gpuDirectRDMAWritesOrdering)
    F(memoryPoolSupportedHandleTypes) F(deferredMappingCudaArraySupported) F(ipcEventSupported)
    F(clusterLaunch) F(unifiedFunctionPointers) F(deviceNumaConfig) F(deviceNumaId) F(mpsEnabled)
    F(hostNumaId) F(gpuPciDeviceID) F(gpuPciSubsystemID) F(hostNumaMultinodeIpcSupported)
  } else if constexpr (std::is_same_v<Kind, cudaFuncAttributes>) {
    F(sharedSizeBytes) F(constSizeBytes) F(localSizeBytes) F(maxThreadsPerBlock) F(numRegs)
    F(ptxVersion) F(binaryVersion) F(cacheModeCA) F(maxDynamicSharedSizeBytes)
    F(preferredShmemCarveout) F(clusterDimMustBeSet) F(requiredClusterWidth)
    F(requiredClusterHeight) F(requiredClusterDepth) F(clusterSchedulingPolicyPreference)
    F(nonPortableClusterSizeAllowed) F(deviceNodeUpdateStatus) F(sharedMemoryMode)
  } else if constexpr (std::is_same_v<Kind, cudaPointerAttributes>) {
    F(memoryType) F(type) F(device) F(devicePointer) F(hostPointer) F(isManaged)
    F(localityDomainOrdinal)
  } else if constexpr (std::is_same_v<Kind, cudaResourceDesc>) {
    F(resType) F(res.pitch2D.devPtr) F(res.pitch2D.desc) F(res.pitch2D.width) F(res.pitch2D.height)
    F(res.pitch2D.pitchInBytes) F(flags)
  } else if constexpr (std::is_same_v<Kind, cudaResourceViewDesc>) {
    F(format) F(width) F(height) F(depth) F(firstMipmapLevel) F(lastMipmapLevel) F(firstLayer)
    F(lastLayer)
  } else if constexpr (std::is_same_v<Kind, cudaTextureDesc>) {
    F(addressMode) F(filterMode) F(readMode) F(sRGB) F(borderColor) F(normalizedCoords)
    F(maxAnisotropy) F(mipmapFilterMode) F(mipmapLevelBias) F(minMipmapLevelClamp)
    F(maxMipmapLevelClamp) F(disableTrilinearOptimization) F(seamlessCubemap)
  } else {
    // External memory and semaphores, and pools.
    F(type) F(handle.win32.handle) F(handle.win32.name) F(size) F(flags) F(offset) F(formatDesc)
    F(extent) F(numLevels) F(allocType) F(handleTypes) F(location) F(win32SecurityAttributes)
    F(maxSize) F(usage)
  }
  // clang-format on
  return fields;
}

#undef F

template <class Struct>
std::vector<FieldView> fields_of(Struct& value) {
  return fields_as<Struct>(value);
}

}  // namespace cublas_lazy::test
