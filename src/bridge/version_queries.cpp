// Answers to "which release is this?" when NVIDIA's library is not there to ask: it was asked and
// closed again, or a backend of ours stands in for the release that the program was built with.
#include "src/bridge/bridge.hpp"
#include "src/core/module.hpp"

namespace cublas_lazy::bridge {
namespace {

const Candidate* answering(Component component) {
  return chooser().settle_or_guess(component).chosen(component);
}

Version cublas_version() {
  const Candidate* chosen = answering(Component::cublas);
  return chosen != nullptr ? chosen->version : chooser().current().facts.caller.cublas_headers;
}

size_t packed_version() {
  // The major moved up a digit when the minor reached 10.
  const Version version = cublas_version();
  const int major_weight = version < Version{11, 10} ? 1000 : 10000;
  const int packed = version.major * major_weight + version.minor * 100 + version.patch;
  return static_cast<size_t>(packed);
}

size_t embedded_runtime_version() {
  const Candidate* chosen = answering(Component::cublas);
  return static_cast<size_t>(chosen != nullptr ? chosen->embedded_runtime : CUDART_VERSION);
}

cublasStatus_t get_property(libraryPropertyType type, int* value) {
  require_blas_output(value);
  const Version version = cublas_version();
  switch (type) {
    case MAJOR_VERSION: *value = version.major; return CUBLAS_STATUS_SUCCESS;
    case MINOR_VERSION: *value = version.minor; return CUBLAS_STATUS_SUCCESS;
    case PATCH_LEVEL: *value = version.patch; return CUBLAS_STATUS_SUCCESS;
  }
  reject(CUBLAS_STATUS_INVALID_VALUE, "the property is not known");
}

cublasStatus_t get_version(int* version) {
  require_blas_output(version);
  *version = static_cast<int>(packed_version());
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t get_version_with_handle(cublasHandle_t /*handle*/, int* version) {
  return get_version(version);
}

cudaError_t get_runtime_version(int* version) {
  require_output(version);
  const Candidate* chosen = answering(Component::runtime);
  *version = chosen != nullptr ? to_cuda_number(chosen->version) : CUDART_VERSION;
  return cudaSuccess;
}

}  // namespace

void add_version_queries(FunctionTable& table) {
  CUBLAS_LAZY_ADD(table, cublasGetProperty, get_property);
  CUBLAS_LAZY_ADD(table, cublasGetVersion, get_version);
  CUBLAS_LAZY_ADD(table, cublasGetVersion_v2, get_version_with_handle);
  CUBLAS_LAZY_ADD(table, cublasGetCudartVersion, embedded_runtime_version);
  CUBLAS_LAZY_ADD(table, cublasLtGetProperty, get_property);
  CUBLAS_LAZY_ADD(table, cublasLtGetVersion, packed_version);
  CUBLAS_LAZY_ADD(table, cublasLtGetCudartVersion, embedded_runtime_version);
  CUBLAS_LAZY_ADD(table, cudaRuntimeGetVersion, get_runtime_version);
}

}  // namespace cublas_lazy::bridge
