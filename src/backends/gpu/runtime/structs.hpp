// The runtime's structs that the driver lays out otherwise. Each function rejects what is not
// valid.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <type_traits>

#include "src/core/driver_api.hpp"

namespace cublas_lazy::builtin {

template <class Value, class... Listed>
constexpr bool is_one_of = (std::is_same_v<Value, Listed> || ...);

/// Older runtimes have only the start of these.
template <class Theirs>
constexpr bool is_extended =
    is_one_of<Theirs, driver::CUDA_EXTERNAL_MEMORY_BUFFER_DESC,
              driver::CUDA_EXTERNAL_MEMORY_HANDLE_DESC, driver::CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC,
              driver::CUDA_RESOURCE_VIEW_DESC, driver::CUlaunchAttributeValue>;

template <class Theirs>
constexpr bool is_converted =
    is_extended<Theirs> ||
    is_one_of<Theirs, driver::CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC,
              driver::CUDA_KERNEL_NODE_PARAMS_v1, driver::CUDA_MEMCPY3D, driver::CUDA_MEMCPY3D_PEER,
              driver::CUDA_RESOURCE_DESC, driver::CUgraphNodeParams, driver::CUlaunchConfig>;

/// Without the padding at the end of an older struct, where the driver wants zeros.
template <class Theirs, class Ours>
constexpr size_t common_bytes() {
  if constexpr (std::is_union_v<Theirs>) {
    return std::min(sizeof(Theirs), sizeof(Ours));
  } else {
    static_assert(sizeof(Ours) >= offsetof(Theirs, reserved));
    return offsetof(Theirs, reserved);
  }
}

template <class Ours, class Theirs, class = std::enable_if_t<is_extended<Theirs>>>
void to_driver(const Ours& ours, Theirs& theirs) {
  std::memcpy(&theirs, &ours, common_bytes<Theirs, Ours>());
}

template <class Ours, class Theirs, class = std::enable_if_t<is_extended<Theirs>>>
void from_driver(const Theirs& theirs, Ours& ours) {
  ours = {};
  std::memcpy(static_cast<void*>(&ours), &theirs, common_bytes<Theirs, Ours>());
}

// In formats.cpp.
struct ArrayFormat {
  driver::CUarray_format format;
  unsigned channels;
};
ArrayFormat format_of(const cudaChannelFormatDesc& channel);
cudaChannelFormatDesc channel_of(ArrayFormat format);
driver::CUDA_ARRAY3D_DESCRIPTOR array_of(const cudaChannelFormatDesc* channel, cudaExtent extent,
                                         unsigned flags);
driver::CUDA_ARRAY3D_DESCRIPTOR describe_array(cudaArray_const_t array);
/// Rejects the formats that have no whole elements: compressed blocks, and planes of video.
size_t element_bytes_of(cudaArray_const_t array);
void to_driver(const cudaResourceDesc& ours, driver::CUDA_RESOURCE_DESC& theirs);
void from_driver(const driver::CUDA_RESOURCE_DESC& theirs, cudaResourceDesc& ours);
void to_driver(const cudaExternalMemoryMipmappedArrayDesc& ours,
               driver::CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC& theirs);

// In volume_copies.cpp.
void to_driver(const cudaMemcpy3DParms& ours, driver::CUDA_MEMCPY3D& theirs);
void from_driver(const driver::CUDA_MEMCPY3D& theirs, cudaMemcpy3DParms& ours);
void to_driver(const cudaMemcpy3DPeerParms& ours, driver::CUDA_MEMCPY3D_PEER& theirs);

// In graph_nodes.cpp.
void to_driver(const cudaKernelNodeParams& ours, driver::CUDA_KERNEL_NODE_PARAMS_v1& theirs);
#if CUDART_VERSION >= 12020
void to_driver(const cudaGraphNodeParams& ours, driver::CUgraphNodeParams& theirs);
void from_driver(const driver::CUgraphNodeParams& theirs, cudaGraphNodeParams& ours);
#endif

#if CUDART_VERSION >= 11080
// In launch.cpp.
void to_driver(const cudaLaunchConfig_t& ours, driver::CUlaunchConfig& theirs);
#endif

}  // namespace cublas_lazy::builtin
