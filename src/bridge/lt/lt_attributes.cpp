// Lt's attributes on a release that has other ones. A number that it lacks is never passed on: the
// library may have given it to another attribute, or to one that its header does not list.
#include <cstring>

#include "src/bridge/blas/handle_state.hpp"
#include "src/bridge/blas/remembered.hpp"
#include "src/bridge/bridge.hpp"
#include "src/bridge/constants.hpp"

namespace cublas_lazy::bridge {
namespace {

constexpr int invalid = CUBLAS_STATUS_INVALID_VALUE;

struct Kind {
  Rows<Constant> attributes;
  const char* setter;
  const char* getter;
};

#define CUBLAS_LAZY_KIND(name, attributes) \
  { attributes##_constants, "cublasLt" #name "SetAttribute", "cublasLt" #name "GetAttribute" }
constexpr Kind product = CUBLAS_LAZY_KIND(MatmulDesc, cublasLtMatmulDescAttributes);
constexpr Kind preference = CUBLAS_LAZY_KIND(MatmulPreference, cublasLtMatmulPreferenceAttributes);
constexpr Kind layout = CUBLAS_LAZY_KIND(MatrixLayout, cublasLtMatrixLayoutAttribute);
constexpr Kind transform =
    CUBLAS_LAZY_KIND(MatrixTransformDesc, cublasLtMatrixTransformDescAttributes);
constexpr Kind configuration =
    CUBLAS_LAZY_KIND(MatmulAlgoConfig, cublasLtMatmulAlgoConfigAttributes);
constexpr Kind capability = CUBLAS_LAZY_KIND(MatmulAlgoCap, cublasLtMatmulAlgoCapAttributes);

// What 12 replaced by flags in an implementation mask.
constexpr int allows_tensor_cores = 2;
constexpr int allows_gaussian = 4;
constexpr int uses_tensor_cores = 8;

cublasStatus_t set_natively(const Kind& kind, const void* owner, int number, const void* value,
                            size_t size) {
  return call_cublas(kind.setter, owner, number, value, size);
}

uint64_t get_natively(const Kind& kind, const void* owner, int number, size_t size) {
  uint64_t value = 0;
  check(call_cublas(kind.getter, owner, number, static_cast<void*>(&value), size, &size));
  return value;
}

uint64_t take(const void* owner, const void* buffer, size_t size, size_t expected) {
  require(owner != nullptr && buffer != nullptr, invalid, "the descriptor or the value is null");
  require(size == expected && size <= sizeof(uint64_t), invalid, "the size is not the attribute's");
  uint64_t value = 0;
  std::memcpy(&value, buffer, size);
  return value;
}

cublasStatus_t give(uint64_t value, size_t its_size, void* buffer, size_t size, size_t* written) {
  give_attribute(&value, its_size, buffer, size, written);
  return CUBLAS_STATUS_SUCCESS;
}

bool is_compute_type_on_10(const Kind& kind, int number) {
  return &kind == &product && number == CUBLASLT_MATMUL_DESC_COMPUTE_TYPE &&
         loaded_version(Component::cublas).major == 10;
}

cublasStatus_t set_compute_type_on_10(const void* owner, uint64_t compute) {
  const uint64_t scale = get_natively(product, owner, CUBLASLT_MATMUL_DESC_SCALE_TYPE, 4);
  const cudaDataType type =
      scalar_type(static_cast<cublasComputeType_t>(compute), static_cast<cudaDataType>(scale));
  check(set_natively(product, owner, CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, &type, sizeof type));
  remember(owner, CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, compute);
  return CUBLAS_STATUS_SUCCESS;
}

/// The three attributes of 11 that say which kernels are allowed are one mask in later releases.
bool is_part_of_mask(const Kind& kind, int number) {
  return &kind == &preference && CUBLAS_VER_MAJOR == 11 &&
         loaded_version(Component::cublas).major > 11 &&
         (number == allows_tensor_cores || number == allows_gaussian ||
          number == CUBLASLT_MATMUL_PREF_IMPL_MASK);
}

cublasStatus_t apply_mask(const void* owner) {
  uint64_t mask = recall(owner, CUBLASLT_MATMUL_PREF_IMPL_MASK).value_or(~uint64_t{0});
  if (recall(owner, allows_tensor_cores) == 0U)
    mask &= ~CUBLASLT_NUMERICAL_IMPL_FLAGS_TENSOR_OP_MASK;
  if (recall(owner, allows_gaussian) == 0U) mask &= ~CUBLASLT_NUMERICAL_IMPL_FLAGS_GAUSSIAN;
  return set_natively(preference, owner, CUBLASLT_MATMUL_PREF_IMPL_MASK, &mask, sizeof mask);
}

[[noreturn]] void refuse(const Constant& attribute) {
  unsupported(Component::cublas, "the attribute is not in this release", attribute.name);
}

cublasStatus_t set_attribute(const Kind& kind, const void* owner, int number, const void* buffer,
                             size_t size) {
  if (is_compute_type_on_10(kind, number)) {
    return set_compute_type_on_10(owner, take(owner, buffer, size, 4));
  }
  if (is_part_of_mask(kind, number)) {
    remember(owner, number,
             take(owner, buffer, size, number == CUBLASLT_MATMUL_PREF_IMPL_MASK ? 8 : 4));
    return apply_mask(owner);
  }
  const Constant* lacking = lacking_constant(kind.attributes, number, Component::cublas);
  if (lacking == nullptr) return set_natively(kind, owner, number, buffer, size);
  const uint64_t value = take(owner, buffer, size, lacking->size != 0 ? lacking->size : size);
  if (lacking->treatment == Treatment::hint) {
    remember(owner, number, value);
  } else if (value != lacking->default_value) {
    refuse(*lacking);
  }
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t get_attribute(const Kind& kind, const void* owner, int number, void* buffer,
                             size_t size, size_t* written) {
  if (is_compute_type_on_10(kind, number)) {
    const std::optional<uint64_t> compute = recall(owner, number);
    require(compute.has_value(), invalid, "the descriptor was not made through cublas_lazy");
    return give(*compute, 4, buffer, size, written);
  }
  if (is_part_of_mask(kind, number) && number == CUBLASLT_MATMUL_PREF_IMPL_MASK) {
    return give(recall(owner, number).value_or(~uint64_t{0}), 8, buffer, size, written);
  }
  const Constant* lacking = lacking_constant(kind.attributes, number, Component::cublas);
  if (lacking == nullptr) return call_cublas(kind.getter, owner, number, buffer, size, written);
  require(owner != nullptr, invalid, "the descriptor is null");
  if (&kind == &capability) {
    if (lacking->treatment != Treatment::translated) refuse(*lacking);
    const uint64_t flags = get_natively(kind, owner, CUBLASLT_ALGO_CAP_NUMERICAL_IMPL_FLAGS, 8);
    const uint64_t meant = number == uses_tensor_cores
                               ? CUBLASLT_NUMERICAL_IMPL_FLAGS_TENSOR_OP_MASK
                               : CUBLASLT_NUMERICAL_IMPL_FLAGS_GAUSSIAN;
    return give((flags & meant) != 0 ? 1 : 0, 4, buffer, size, written);
  }
  const size_t its_size = lacking->size != 0 ? lacking->size : size;
  if (its_size == 0 || its_size > sizeof(uint64_t)) refuse(*lacking);
  return give(recall(owner, number).value_or(lacking->default_value), its_size, buffer, size,
              written);
}

template <const Kind& kind, class Owner, class Attribute>
cublasStatus_t set(Owner owner, Attribute attribute, const void* buffer, size_t size) {
  return set_attribute(kind, owner, static_cast<int>(attribute), buffer, size);
}

template <const Kind& kind, class Owner, class Attribute>
cublasStatus_t get(Owner owner, Attribute attribute, void* buffer, size_t size, size_t* written) {
  return get_attribute(kind, owner, static_cast<int>(attribute), buffer, size, written);
}

}  // namespace

void add_lt_attributes(FunctionTable& table) {
#define CUBLAS_LAZY_ADD_BOTH(name, kind)                           \
  CUBLAS_LAZY_ADD(table, cublasLt##name##SetAttribute, set<kind>); \
  CUBLAS_LAZY_ADD(table, cublasLt##name##GetAttribute, get<kind>)
  CUBLAS_LAZY_ADD_BOTH(MatmulDesc, product);
  CUBLAS_LAZY_ADD_BOTH(MatmulPreference, preference);
  CUBLAS_LAZY_ADD_BOTH(MatrixLayout, layout);
  CUBLAS_LAZY_ADD_BOTH(MatrixTransformDesc, transform);
  CUBLAS_LAZY_ADD_BOTH(MatmulAlgoConfig, configuration);
  CUBLAS_LAZY_ADD(table, cublasLtMatmulAlgoCapGetAttribute, get<capability>);
}

}  // namespace cublas_lazy::bridge
