#include "src/bridge/bridge.hpp"
#include "src/core/module.hpp"

namespace cublas_lazy::bridge {
namespace {

struct Text {
  int code;
  const char* text;
};

template <size_t count>
const char* look_up(const Text (&texts)[count], int code, const char* otherwise) {
  for (const Text& entry : texts) {
    if (entry.code == code) return entry.text;
  }
  return otherwise;
}

#define CUBLAS_LAZY_NAMED(status) \
  { status, #status }
constexpr Text status_names[] = {CUBLAS_LAZY_NAMED(CUBLAS_STATUS_SUCCESS),
                                 CUBLAS_LAZY_NAMED(CUBLAS_STATUS_NOT_INITIALIZED),
                                 CUBLAS_LAZY_NAMED(CUBLAS_STATUS_ALLOC_FAILED),
                                 CUBLAS_LAZY_NAMED(CUBLAS_STATUS_INVALID_VALUE),
                                 CUBLAS_LAZY_NAMED(CUBLAS_STATUS_ARCH_MISMATCH),
                                 CUBLAS_LAZY_NAMED(CUBLAS_STATUS_MAPPING_ERROR),
                                 CUBLAS_LAZY_NAMED(CUBLAS_STATUS_EXECUTION_FAILED),
                                 CUBLAS_LAZY_NAMED(CUBLAS_STATUS_INTERNAL_ERROR),
                                 CUBLAS_LAZY_NAMED(CUBLAS_STATUS_NOT_SUPPORTED),
                                 CUBLAS_LAZY_NAMED(CUBLAS_STATUS_LICENSE_ERROR)};

// The values that cuBLAS returns: a program must see the same before and after it is loaded.
constexpr Text status_strings[] = {
    {CUBLAS_STATUS_SUCCESS, "success"},
    {CUBLAS_STATUS_NOT_INITIALIZED, "the library was not initialized"},
    {CUBLAS_STATUS_ALLOC_FAILED, "the resource allocation failed"},
    {CUBLAS_STATUS_INVALID_VALUE, "an unsupported value or parameter was passed to the function"},
    {CUBLAS_STATUS_ARCH_MISMATCH,
     "the function requires an architectural feature absent from the device"},
    {CUBLAS_STATUS_MAPPING_ERROR, "an access to GPU memory space failed"},
    {CUBLAS_STATUS_EXECUTION_FAILED, "the function failed to launch on the GPU"},
    {CUBLAS_STATUS_INTERNAL_ERROR, "an internal operation failed"},
    {CUBLAS_STATUS_NOT_SUPPORTED, "the requested functionality is not supported"},
    {CUBLAS_STATUS_LICENSE_ERROR, "the license check failed"}};

constexpr Text error_names[] = {
#include "src/bridge/generated/runtime_errors.inc"
};

// Only the errors that can arise with no NVIDIA runtime in use. The builtin one asks the driver
// first.
constexpr Text error_strings[] = {
    {cudaSuccess, "no error"},
    {cudaErrorInvalidValue, "invalid argument"},
    {cudaErrorMemoryAllocation, "out of memory"},
    {cudaErrorInvalidConfiguration, "invalid configuration argument"},
    {cudaErrorInvalidPitchValue, "invalid pitch argument"},
    {cudaErrorInvalidSymbol, "invalid device symbol"},
    {cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"},
    {cudaErrorInvalidDeviceFunction, "invalid device function"},
    {cudaErrorInvalidDevice, "invalid device ordinal"},
    {cudaErrorInvalidResourceHandle, "invalid resource handle"},
    {cudaErrorNotSupported, "operation not supported"}};

constexpr const char* unknown_status = "unrecognized status";

const char* status_string(cublasStatus_t status) {
  return look_up(status_strings, status, unknown_status);
}

const char* error_name(cudaError_t error) {
  return look_up(error_names, error, "unrecognized error code");
}

const char* error_string(cudaError_t error) {
  // NVIDIA's text for a missing driver blames an old one. Ours is the true cause.
  const Choice& choice = chooser().current().selection.choice(Component::runtime);
  if (choice.status != 0 && choice.status == error) return choice.reason.c_str();
  return text_of_error(error);
}

cudaChannelFormatDesc create_channel_description(int x, int y, int z, int w,
                                                 cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t driver_version(int* version) {
  require_output(version);
  *version = to_cuda_number(chooser().current().facts.driver.cuda);
  return cudaSuccess;
}

}  // namespace

const char* text_of_error(cudaError_t error) {
  return look_up(error_strings, error, error_name(error));
}

const char* status_name(cublasStatus_t status) {
  return look_up(status_names, status, unknown_status);
}

void add_standalone_functions(FunctionTable& table) {
  CUBLAS_LAZY_ADD(table, cublasGetStatusName, status_name);
  CUBLAS_LAZY_ADD(table, cublasGetStatusString, status_string);
  CUBLAS_LAZY_ADD(table, cublasLtGetStatusName, status_name);
  CUBLAS_LAZY_ADD(table, cublasLtGetStatusString, status_string);
  CUBLAS_LAZY_ADD(table, cudaGetErrorName, error_name);
  CUBLAS_LAZY_ADD(table, cudaGetErrorString, error_string);
  CUBLAS_LAZY_ADD(table, cudaCreateChannelDesc, create_channel_description);
  CUBLAS_LAZY_ADD(table, cudaDriverGetVersion, driver_version);
}

}  // namespace cublas_lazy::bridge
