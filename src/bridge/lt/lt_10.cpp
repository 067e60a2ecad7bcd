// Lt's products on 10, which has other compute types, another type for the bias, and tensor-core
// kernels that round f32 to f16 without being asked.
#include <memory>

#include "src/bridge/blas/cublas_10.hpp"
#include "src/bridge/bridge.hpp"
#include "src/bridge/constants.hpp"

namespace cublas_lazy::bridge {
namespace {

using Layout = cublasLtMatrixLayout_t;

// Attributes that 12 dropped.
constexpr int math_mode_mask = 2;
constexpr int pointer_mode_mask = 10;
constexpr int epilogue_mask = 11;
constexpr int uses_tensor_cores = 8;

template <class Descriptor>
int32_t read(const char* getter, Descriptor descriptor, int attribute) {
  int32_t value = 0;
  size_t size = 0;
  check(
      call_cublas(getter, descriptor, attribute, static_cast<void*>(&value), sizeof value, &size));
  return value;
}

int32_t read(cublasLtMatmulDesc_t product, cublasLtMatmulDescAttributes_t attribute) {
  require(product != nullptr, CUBLAS_STATUS_INVALID_VALUE, "a descriptor is null");
  return read("cublasLtMatmulDescGetAttribute", product, attribute);
}

cudaDataType type_of(Layout layout) {
  require(layout != nullptr, CUBLAS_STATUS_INVALID_VALUE, "a descriptor is null");
  return static_cast<cudaDataType>(
      read("cublasLtMatrixLayoutGetAttribute", layout, CUBLASLT_MATRIX_LAYOUT_TYPE));
}

bool is_unfit_for_tensor_cores(Layout a, Layout d) {
  return is_single_precision(type_of(a)) ||
         read("cublasLtMatrixLayoutGetAttribute", d, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT) >
             most_members_on_10;
}

/// A new preference with the values of another, if there is one.
class Preference {
 public:
  explicit Preference(cublasLtMatmulPreference_t original) {
    cublasLtMatmulPreference_t made = nullptr;
    check(call_cublas("cublasLtMatmulPreferenceCreate", &made));
    preference_.reset(made);
    for (const Constant& attribute : cublasLtMatmulPreferenceAttributes_constants) {
      if (original == nullptr || attribute.first.major != 10) continue;
      uint64_t value = 0;
      size_t size = 0;
      check(call_cublas("cublasLtMatmulPreferenceGetAttribute", original, attribute.number,
                        static_cast<void*>(&value), attribute.size, &size));
      set(attribute.number, value, attribute.size);
    }
  }

  void set(int attribute, uint64_t value, size_t size = sizeof(uint32_t)) {
    check(call_cublas("cublasLtMatmulPreferenceSetAttribute", get(), attribute,
                      static_cast<const void*>(&value), size));
  }

  cublasLtMatmulPreference_t get() const { return preference_.get(); }

 private:
  struct Destroy {
    void operator()(cublasLtMatmulPreference_t preference) const {
      through(slot_cublasLtMatmulPreferenceDestroy, preference);
    }
  };
  std::unique_ptr<std::remove_pointer_t<cublasLtMatmulPreference_t>, Destroy> preference_;
};

void require_product_of_10(cublasLtHandle_t handle, cublasLtMatmulDesc_t product, Layout a,
                           Layout b, Layout c, Layout d) {
  const auto scale = static_cast<cudaDataType>(read(product, CUBLASLT_MATMUL_DESC_SCALE_TYPE));
  const cudaDataType result = type_of(d);
  require_types_of_10({type_of(a), type_of(b), type_of(c), result, scale});
  const int32_t epilogue = read(product, CUBLASLT_MATMUL_DESC_EPILOGUE);
  if (epilogue > CUBLASLT_EPILOGUE_RELU_BIAS) {
    unsupported(Component::cublas, "the epilogue needs a newer cuBLAS");
  }
  // From 11 a bias has the type of the result, except with int8. In 10 it has that of alpha.
  if ((epilogue & CUBLASLT_EPILOGUE_BIAS) != 0 && result != scale && result != CUDA_R_8I) {
    unsupported(Component::cublas, "the bias would be read as the scale type, and not as D's");
  }
  // 10 would read through it.
  require(handle != nullptr, CUBLAS_STATUS_NOT_INITIALIZED, "the handle is null");
}

cublasStatus_t heuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t product, Layout a, Layout b,
                         Layout c, Layout d, cublasLtMatmulPreference_t preference, int wanted,
                         cublasLtMatmulHeuristicResult_t* results, int* count) {
  require(preference != nullptr, CUBLAS_STATUS_INVALID_VALUE, "a descriptor is null");
  require_product_of_10(handle, product, a, b, c, d);
  // Later releases take these from the product. The caller's preference may be shared by threads.
  Preference narrowed(preference);
  const auto pointer_mode = static_cast<uint32_t>(read(product, CUBLASLT_MATMUL_DESC_POINTER_MODE));
  narrowed.set(pointer_mode_mask, 1U << std::min(pointer_mode, 31U));
  narrowed.set(epilogue_mask, static_cast<uint32_t>(read(product, CUBLASLT_MATMUL_DESC_EPILOGUE)));
  if (is_unfit_for_tensor_cores(a, d)) narrowed.set(math_mode_mask, CUBLAS_DEFAULT_MATH);
  return call_cublas("cublasLtMatmulAlgoGetHeuristic", handle, product, a, b, c, d, narrowed.get(),
                     wanted, results, count);
}

/// The greatest power of two, up to 256, that divides the address.
uint64_t alignment_of(const void* pointer) {
  const uintptr_t bits = reinterpret_cast<uintptr_t>(pointer) | 256U;
  return bits & (~bits + 1);
}

cublasStatus_t matmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t product, const void* alpha,
                      const void* a, Layout a_layout, const void* b, Layout b_layout,
                      const void* beta, const void* c, Layout c_layout, void* d, Layout d_layout,
                      const cublasLtMatmulAlgo_t* algorithm, void* workspace, size_t workspace_size,
                      cudaStream_t stream) {
  require_product_of_10(handle, product, a_layout, b_layout, c_layout, d_layout);
  const bool must_avoid_tensor_cores = is_unfit_for_tensor_cores(a_layout, d_layout);
  cublasLtMatmulHeuristicResult_t chosen{};
  if (must_avoid_tensor_cores && algorithm == nullptr) {
    Preference preference(nullptr);
    preference.set(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, workspace_size, sizeof(uint64_t));
    preference.set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, alignment_of(a));
    preference.set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, alignment_of(b));
    preference.set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, alignment_of(c));
    preference.set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, alignment_of(d));
    int count = 0;
    check(heuristic(handle, product, a_layout, b_layout, c_layout, d_layout, preference.get(), 1,
                    &chosen, &count));
    if (count == 0)
      unsupported(Component::cublas, "no algorithm computes this without tensor cores");
    algorithm = &chosen.algo;
  }
  if (must_avoid_tensor_cores &&
      read("cublasLtMatmulAlgoCapGetAttribute", algorithm, uses_tensor_cores) != 0) {
    unsupported(Component::cublas,
                "this algorithm uses tensor cores, which would round f32 inputs to f16, or get a "
                "batch of over 65,535 wrong");
  }
  return call_cublas("cublasLtMatmul", handle, product, alpha, a, a_layout, b, b_layout, beta, c,
                     c_layout, d, d_layout, algorithm, workspace, workspace_size, stream);
}

cublasStatus_t create_product(cublasLtMatmulDesc_t* product, cublasComputeType_t compute,
                              cudaDataType scale) {
  require_blas_output(product);
  require_types_of_10({scale});
  cublasLtMatmulDesc_t made = nullptr;
  check(call_cublas("cublasLtMatmulDescCreate", &made, scalar_type(compute, scale)));
  cublasStatus_t status = through(slot_cublasLtMatmulDescSetAttribute, made,
                                  CUBLASLT_MATMUL_DESC_SCALE_TYPE, &scale, sizeof scale);
  if (status == CUBLAS_STATUS_SUCCESS) {
    status = through(slot_cublasLtMatmulDescSetAttribute, made, CUBLASLT_MATMUL_DESC_COMPUTE_TYPE,
                     &compute, sizeof compute);
  }
  if (status != CUBLAS_STATUS_SUCCESS) through(slot_cublasLtMatmulDescDestroy, made);
  if (status == CUBLAS_STATUS_SUCCESS) *product = made;
  return status;
}

cublasStatus_t algorithm_ids(cublasLtHandle_t handle, cublasComputeType_t compute,
                             cudaDataType scale, cudaDataType a, cudaDataType b, cudaDataType c,
                             cudaDataType d, int wanted, int* ids, int* count) {
  require_types_of_10({scale, a, b, c, d});
  return call_cublas("cublasLtMatmulAlgoGetIds", handle, scalar_type(compute, scale), scale, a, b,
                     c, d, wanted, ids, count);
}

cublasStatus_t start_algorithm(cublasLtHandle_t handle, cublasComputeType_t compute,
                               cudaDataType scale, cudaDataType a, cudaDataType b, cudaDataType c,
                               cudaDataType d, int id, cublasLtMatmulAlgo_t* algorithm) {
  require_types_of_10({scale, a, b, c, d});
  return call_cublas("cublasLtMatmulAlgoInit", handle, scalar_type(compute, scale), scale, a, b, c,
                     d, id, algorithm);
}

}  // namespace

void add_lt_for_10(FunctionTable& table) {
  CUBLAS_LAZY_ADD(table, cublasLtMatmulDescCreate, create_product);
  CUBLAS_LAZY_ADD(table, cublasLtMatmulAlgoGetIds, algorithm_ids);
  CUBLAS_LAZY_ADD(table, cublasLtMatmulAlgoInit, start_algorithm);
  CUBLAS_LAZY_ADD(table, cublasLtMatmulAlgoGetHeuristic, heuristic);
  CUBLAS_LAZY_ADD(table, cublasLtMatmul, matmul);
}

}  // namespace cublas_lazy::bridge
