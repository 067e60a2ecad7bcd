// Making descriptors, and setting and getting their attributes. As in cuBLAS, values are checked
// only when they are used.
#include <algorithm>
#include <memory>

#include "src/blas/lt/attributes.hpp"
#include "src/blas/lt/descriptor.hpp"
#include "src/blas/lt/lt.hpp"

namespace cublas_lazy::lt {
namespace {

void fill_nothing(const Descriptor& /*made*/) {}

void fill_operation(const Descriptor& made, cublasComputeType_t compute, cudaDataType scale) {
  made.set(of_operation::compute_type, compute);
  made.set(of_operation::scale_type, scale);
}

void fill_layout(const Descriptor& made, cudaDataType type, uint64_t rows, uint64_t columns,
                 int64_t leading_dimension) {
  made.set(of_layout::type, type);
  made.set(of_layout::rows, rows);
  made.set(of_layout::columns, columns);
  made.set(of_layout::leading_dimension, leading_dimension);
}

[[maybe_unused]] void fill_grouped_layout(const Descriptor& made, cudaDataType type, int groups,
                                          const void* rows, const void* columns,
                                          const void* leading_dimensions) {
  made.set(of_layout::type, type);
  made.set(of_layout::batch_count, groups);
  made.set(of_layout::batch_mode, BatchMode::grouped);
  made.set(of_layout::rows_array, rows);
  made.set(of_layout::columns_array, columns);
  made.set(of_layout::leading_dimension_array, leading_dimensions);
}

void fill_transform(const Descriptor& made, cudaDataType scale) {
  made.set(of_transform::scale_type, scale);
}

template <const Kind& kind, auto fill, class Opaque, class... Values>
cublasStatus_t create(Opaque** output, Values... values) {
  require_blas_output(static_cast<void*>(output));
  const size_t bytes = std::max(kind.bytes, sizeof(Opaque));
  auto memory = std::make_unique<uint64_t[]>((bytes + 7) / 8);
  fill(Descriptor::initialise(kind, memory.get(), bytes, true), values...);
  *output = reinterpret_cast<Opaque*>(memory.release());
  return CUBLAS_STATUS_SUCCESS;
}

template <const Kind& kind, auto fill, class Opaque, class... Values>
cublasStatus_t initialise(Opaque* memory, size_t bytes, Values... values) {
  fill(Descriptor::initialise(kind, memory, bytes, false), values...);
  return CUBLAS_STATUS_SUCCESS;
}

template <const Kind& kind, class Opaque>
cublasStatus_t destroy(Opaque* memory) {
  require(memory == nullptr || Descriptor(kind, memory).is_allocated(), invalid,
          "a descriptor in the caller's own memory is not to be destroyed");
  delete[] reinterpret_cast<uint64_t*>(memory);
  return CUBLAS_STATUS_SUCCESS;
}

template <const Kind& kind, class Opaque, class Attribute>
cublasStatus_t set(Opaque* memory, Attribute attribute, const void* value, size_t size) {
  Descriptor(kind, memory).write(static_cast<int>(attribute), value, size);
  return CUBLAS_STATUS_SUCCESS;
}

template <const Kind& kind, class Opaque, class Attribute>
cublasStatus_t get(Opaque* memory, Attribute attribute, void* value, size_t size, size_t* written) {
  Descriptor(kind, memory).read(static_cast<int>(attribute), value, size, written);
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are template arguments.
#define CUBLAS_LAZY_ADD_MAKERS(name, kind, fill)                      \
  CUBLAS_LAZY_ADD(table, cublasLt##name##Create, create<kind, fill>); \
  CUBLAS_LAZY_ADD(table, cublasLt##name##Init_internal, initialise<kind, fill>)
#define CUBLAS_LAZY_ADD_KIND(name, kind, fill)                     \
  CUBLAS_LAZY_ADD_MAKERS(name, kind, fill);                        \
  CUBLAS_LAZY_ADD(table, cublasLt##name##Destroy, destroy<kind>);  \
  CUBLAS_LAZY_ADD(table, cublasLt##name##SetAttribute, set<kind>); \
  CUBLAS_LAZY_ADD(table, cublasLt##name##GetAttribute, get<kind>)
// NOLINTEND(bugprone-macro-parentheses)

void add_descriptor_functions(FunctionTable& table) {
  CUBLAS_LAZY_ADD_KIND(MatmulDesc, operation_kind, fill_operation);
  CUBLAS_LAZY_ADD_KIND(MatrixLayout, layout_kind, fill_layout);
  CUBLAS_LAZY_ADD_KIND(MatmulPreference, preference_kind, fill_nothing);
  CUBLAS_LAZY_ADD_KIND(MatrixTransformDesc, transform_kind, fill_transform);
#if CUBLAS_LAZY_BLAS_HEADERS >= 130100
  CUBLAS_LAZY_ADD_KIND(EmulationDesc, emulation_kind, fill_nothing);
#endif
#if CUBLAS_LAZY_BLAS_HEADERS >= 130200
  CUBLAS_LAZY_ADD_MAKERS(GroupedMatrixLayout, layout_kind, fill_grouped_layout);
#endif
}

}  // namespace cublas_lazy::lt
