// Settings that only permit or steer. Ignoring one changes no promised result, so where a release
// lacks it, it is remembered for its getter and nothing more.
#include "src/bridge/blas/handle_state.hpp"
#include "src/bridge/blas/remembered.hpp"
#include "src/bridge/bridge.hpp"
#include "src/bridge/constants.hpp"

namespace cublas_lazy::bridge {
namespace {

constexpr int invalid = CUBLAS_STATUS_INVALID_VALUE;

template <HandleKey key, int least, int greatest, class Value>
cublasStatus_t set(cublasHandle_t handle, Value value) {
  require_handle(handle);
  const auto number = static_cast<int>(value);
  require(number >= least && number <= greatest, invalid, "the value is out of range");
  remember(handle, key, static_cast<uint64_t>(number));
  return CUBLAS_STATUS_SUCCESS;
}

template <HandleKey key, int default_value, class Value>
cublasStatus_t get(cublasHandle_t handle, Value* value) {
  require_handle(handle);
  require_blas_output(value);
  *value = static_cast<Value>(static_cast<int>(recall(handle, key).value_or(default_value)));
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t set_workspace(cublasHandle_t handle, void* /*workspace*/, size_t /*size*/) {
  require_handle(handle);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t set_sm_count_target(cublasHandle_t handle, int count) {
  int device = 0;
  int available = INT_MAX;
  if (handle != nullptr && driver::cuCtxGetDevice(&device) == 0) {
    driver::cuDeviceGetAttribute(&available, driver::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
                                 device);
  }
  require(count <= available, invalid, "the GPU has fewer multiprocessors");
  return set<sm_count_target, 0, INT_MAX>(handle, count);
}

#if CUBLAS_LAZY_BLAS_HEADERS >= 130100
cublasStatus_t set_bit_count_pointer(cublasHandle_t handle, int* count) {
  require_handle(handle);
  if (count != nullptr) unsupported(Component::cublas, "nothing would write the number of bits");
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t get_bit_count_pointer(cublasHandle_t handle, int** count) {
  require_handle(handle);
  require_blas_output(count);
  *count = nullptr;
  return CUBLAS_STATUS_SUCCESS;
}
#endif

std::atomic<size_t> heuristics_cache_capacity{8192};

cublasStatus_t set_cache_capacity(size_t capacity) {
  heuristics_cache_capacity = capacity;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t get_cache_capacity(size_t* capacity) {
  require_blas_output(capacity);
  *capacity = heuristics_cache_capacity;
  return CUBLAS_STATUS_SUCCESS;
}

/// Without the permissions that the loaded release does not know. 10's default is already pedantic.
int known_math_mode(int mode) {
  constexpr int basic_modes = 3;
  int known = mode;
  for (const int part : {mode & basic_modes, mode & 4, mode & 8, mode & 16}) {
    const Constant* lacking = lacking_constant(cublasMath_constants, part, Component::cublas);
    if (lacking == nullptr) continue;
    if (lacking->treatment != Treatment::hint) {
      unsupported(Component::cublas, "the math mode cannot be honoured", lacking->name);
    }
    known &= ~part;
  }
  return known;
}

cublasStatus_t set_math_mode(cublasHandle_t handle, cublasMath_t mode) {
  const int known = known_math_mode(static_cast<int>(mode));
  const cublasStatus_t status = call_cublas("cublasSetMathMode", handle, known);
  const bool differs = known != static_cast<int>(mode);
  if (status == CUBLAS_STATUS_SUCCESS && (differs || recall(handle, math_mode))) {
    remember(handle, math_mode, mode);
  }
  return status;
}

cublasStatus_t get_math_mode(cublasHandle_t handle, cublasMath_t* mode) {
  const cublasStatus_t status = call_cublas("cublasGetMathMode", handle, mode);
  const std::optional<uint64_t> asked = recall(handle, math_mode);
  // Another library may have been handed the handle, and have changed the mode since.
  if (status == CUBLAS_STATUS_SUCCESS && asked &&
      known_math_mode(static_cast<int>(*asked)) == static_cast<int>(*mode)) {
    *mode = static_cast<cublasMath_t>(*asked);
  }
  return status;
}

}  // namespace

void add_hints(FunctionTable& table) {
  CUBLAS_LAZY_ADD(table, cublasSetWorkspace_v2, set_workspace);
  CUBLAS_LAZY_ADD(table, cublasSetSmCountTarget, set_sm_count_target);
  CUBLAS_LAZY_ADD(table, cublasGetSmCountTarget, get<sm_count_target, 0>);
  CUBLAS_LAZY_ADD(table, cublasSetEmulationStrategy, set<emulation_strategy, 0, 2>);
  CUBLAS_LAZY_ADD(table, cublasGetEmulationStrategy, get<emulation_strategy, 0>);
  CUBLAS_LAZY_ADD(table, cublasLtHeuristicsCacheSetCapacity, set_cache_capacity);
  CUBLAS_LAZY_ADD(table, cublasLtHeuristicsCacheGetCapacity, get_cache_capacity);
  CUBLAS_LAZY_ADD(table, cublasSetEnvironmentMode, set<environment_mode, 0, 1>);
  CUBLAS_LAZY_ADD(table, cublasGetEnvironmentMode, get<environment_mode, 0>);
#if CUBLAS_LAZY_BLAS_HEADERS >= 130100
  constexpr int all_values = CUDA_EMULATION_SPECIAL_VALUES_SUPPORT_DEFAULT;
  CUBLAS_LAZY_ADD(table, cublasSetEmulationSpecialValuesSupport,
                  set<emulation_special_values, 0, all_values>);
  CUBLAS_LAZY_ADD(table, cublasGetEmulationSpecialValuesSupport,
                  get<emulation_special_values, all_values>);
  CUBLAS_LAZY_ADD(table, cublasSetFixedPointEmulationMantissaControl, set<mantissa_control, 0, 1>);
  CUBLAS_LAZY_ADD(table, cublasGetFixedPointEmulationMantissaControl, get<mantissa_control, 0>);
  CUBLAS_LAZY_ADD(table, cublasSetFixedPointEmulationMaxMantissaBitCount,
                  set<most_mantissa_bits, 0, INT_MAX>);
  CUBLAS_LAZY_ADD(table, cublasGetFixedPointEmulationMaxMantissaBitCount,
                  get<most_mantissa_bits, 0>);
  CUBLAS_LAZY_ADD(table, cublasSetFixedPointEmulationMantissaBitOffset,
                  set<mantissa_bit_offset, INT_MIN, INT_MAX>);
  CUBLAS_LAZY_ADD(table, cublasGetFixedPointEmulationMantissaBitOffset,
                  get<mantissa_bit_offset, 0>);
  CUBLAS_LAZY_ADD(table, cublasSetFixedPointEmulationMantissaBitCountPointer,
                  set_bit_count_pointer);
  CUBLAS_LAZY_ADD(table, cublasGetFixedPointEmulationMantissaBitCountPointer,
                  get_bit_count_pointer);
#endif
}

void add_math_mode(FunctionTable& table) {
  CUBLAS_LAZY_ADD(table, cublasSetMathMode, set_math_mode);
  CUBLAS_LAZY_ADD(table, cublasGetMathMode, get_math_mode);
}

}  // namespace cublas_lazy::bridge
