// Launch attributes: every release adds some, and before 11.8 their values have less room.
#include "src/bridge/runtime/launch.hpp"

#include <array>
#include <cstring>

#include "src/bridge/bridge.hpp"
#include "src/bridge/constants.hpp"

namespace cublas_lazy::bridge {
namespace {

struct alignas(8) AnyValue {
  std::array<char, 64> bytes{};
};

void require_attribute(int number) {
  // Before 11.8 streams and nodes have enums of their own, with the same numbers.
  if (loaded_version(Component::runtime) < Version{11, 8} && number <= 8) return;
  if (const Constant* lacking =
          lacking_constant(cudaLaunchAttributeID_constants, number, Component::runtime)) {
    unsupported(Component::runtime, "the attribute is not in this release", lacking->name);
  }
}

template <class Owner>
constexpr bool is_stream = std::is_same_v<Owner, cudaStream_t>;

template <class Owner, class Attribute, class Value>
cudaError_t set(Owner owner, Attribute attribute, const Value* value) {
  static_assert(sizeof *value <= sizeof(AnyValue));
  require(value != nullptr, cudaErrorInvalidValue, "the value is null");
  require_attribute(attribute);
  AnyValue theirs;
  std::memcpy(theirs.bytes.data(), value, sizeof *value);
  return call_runtime(
      is_stream<Owner> ? "cudaStreamSetAttribute" : "cudaGraphKernelNodeSetAttribute", owner,
      attribute, &theirs);
}

template <class Owner, class Attribute, class Value>
cudaError_t get(Owner owner, Attribute attribute, Value* value) {
  require_output(value);
  require_attribute(attribute);
  AnyValue theirs;
  const cudaError_t error =
      call_runtime(is_stream<Owner> ? "cudaStreamGetAttribute" : "cudaGraphKernelNodeGetAttribute",
                   owner, attribute, &theirs);
  if (error == cudaSuccess) std::memcpy(value, theirs.bytes.data(), sizeof *value);
  return error;
}

#if CUDART_VERSION >= 11080
template <bool is_per_thread = false>
cudaLaunchConfig_t checked(const cudaLaunchConfig_t* given) {
  const cudaLaunchConfig_t launch = launch_from<is_per_thread>(given);
  for (unsigned i = 0; i < launch.numAttrs; ++i) require_attribute(launch.attrs[i].id);
  return launch;
}

cudaError_t launch_natively(const cudaLaunchConfig_t& launch, const void* kernel,
                            void** arguments) {
  return call_runtime("cudaLaunchKernelExC", &launch, kernel, arguments);
}

template <auto how, bool is_per_thread>
cudaError_t launch(const cudaLaunchConfig_t* given, const void* kernel, void** arguments) {
  return how(checked<is_per_thread>(given), kernel, arguments);
}

cudaError_t active_clusters(int* count, const void* kernel, const cudaLaunchConfig_t* launch) {
  checked(launch);
  return call_runtime("cudaOccupancyMaxActiveClusters", count, kernel, launch);
}

cudaError_t cluster_size(int* size, const void* kernel, const cudaLaunchConfig_t* launch) {
  checked(launch);
  return call_runtime("cudaOccupancyMaxPotentialClusterSize", size, kernel, launch);
}
#endif

}  // namespace

#if CUDART_VERSION >= 11080
cudaError_t launch_plainly(const cudaLaunchConfig_t& launch, const void* kernel, void** arguments) {
  bool is_cooperative = false;
  for (unsigned i = 0; i < launch.numAttrs; ++i) {
    const cudaLaunchAttribute& attribute = launch.attrs[i];
    if (attribute.id == cudaLaunchAttributeCooperative) {
      is_cooperative = attribute.val.cooperative != 0;
    } else if (attribute.id != cudaLaunchAttributeIgnore) {
      unsupported(
          Component::runtime,
          "launching with this attribute needs a runtime and a driver of CUDA 11.8 or newer");
    }
  }
  const auto& slot = is_cooperative ? slot_cudaLaunchCooperativeKernel : slot_cudaLaunchKernel;
  return slot.target()(kernel, launch.gridDim, launch.blockDim, arguments, launch.dynamicSmemBytes,
                       launch.stream);
}
#endif

void add_launch_functions(Implementations& all) {
  CUBLAS_LAZY_ADD_WITH_TWIN(all.adapters, cudaStreamSetAttribute, set);
  CUBLAS_LAZY_ADD_WITH_TWIN(all.adapters, cudaStreamGetAttribute, get);
  CUBLAS_LAZY_ADD(all.adapters, cudaGraphKernelNodeSetAttribute, set);
  CUBLAS_LAZY_ADD(all.adapters, cudaGraphKernelNodeGetAttribute, get);
#if CUDART_VERSION >= 11080
  CUBLAS_LAZY_ADD(all.adapters, cudaLaunchKernelExC, launch<launch_natively, false>);
  CUBLAS_LAZY_ADD(all.adapters, cudaLaunchKernelExC_ptsz, launch<launch_natively, true>);
  CUBLAS_LAZY_ADD(all.fallbacks, cudaLaunchKernelExC, launch<launch_plainly, false>);
  CUBLAS_LAZY_ADD(all.fallbacks, cudaLaunchKernelExC_ptsz, launch<launch_plainly, true>);
  CUBLAS_LAZY_ADD(all.adapters, cudaOccupancyMaxActiveClusters, active_clusters);
  CUBLAS_LAZY_ADD(all.adapters, cudaOccupancyMaxPotentialClusterSize, cluster_size);
#endif
}

}  // namespace cublas_lazy::bridge
