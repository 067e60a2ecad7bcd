#include "src/blas/lt/descriptor.hpp"

#include <algorithm>

#include "loader/base/text.hpp"

namespace cublas_lazy::lt {
namespace {

const Kind::Field* field_of(const Kind& kind, int number) {
  const auto index = static_cast<size_t>(number);
  return index < kind.fields.size() && kind.fields[index].attribute != nullptr ? &kind.fields[index]
                                                                               : nullptr;
}

[[noreturn]] void reject_number(const Kind& kind, int number) {
  reject(invalid, "the attribute is not known", concat("number ", number, " of ", kind.name));
}

}  // namespace

constexpr Kind operation_kind(0xc1a1, cublasLtMatmulDescAttributes_constants,
                              "a matmul descriptor");
constexpr Kind layout_kind(0xc1a2, cublasLtMatrixLayoutAttribute_constants, "a matrix layout");
constexpr Kind preference_kind(0xc1a3, cublasLtMatmulPreferenceAttributes_constants,
                               "a preference");
constexpr Kind transform_kind(0xc1a4, cublasLtMatrixTransformDescAttributes_constants,
                              "a transform descriptor");
constexpr Kind emulation_kind(0xc1a5, cublasLtEmulationDescAttributes_constants,
                              "an emulation descriptor");

Descriptor::Descriptor(const Kind& kind, const void* memory)
    : kind_(kind), memory_(static_cast<char*>(const_cast<void*>(memory))) {
  if (memory == nullptr) reject(invalid, "a descriptor is null", kind.name);
  std::memcpy(&header_, memory, sizeof header_);
  if (header_.tag != kind.tag) {
    reject(invalid, "a descriptor is not initialised, or was made by another library",
           concat("expected ", kind.name));
  }
}

Descriptor Descriptor::initialise(const Kind& kind, void* memory, size_t bytes, bool is_allocated) {
  constexpr size_t least_of_any_release = 64;
  require(memory != nullptr, invalid, "the descriptor is null");
  require(bytes >= least_of_any_release, CUBLAS_STATUS_ALLOC_FAILED,
          "the descriptor's memory is too small");
  Header header{kind.tag, 0, is_allocated};
  header.bytes = std::min(bytes, kind.bytes) & 0x7fffU;
  std::memcpy(memory, &header, sizeof header);
  const Descriptor made(kind, memory);
  for (const auto& [attribute, offset] : kind.fields) {
    if (attribute != nullptr && offset + attribute->size <= header.bytes)
      std::memcpy(made.memory_ + offset, &attribute->default_value, attribute->size);
  }
  return made;
}

const Kind::Field* Descriptor::stored_field(int number) const {
  const Kind::Field* field = field_of(kind_, number);
  return field != nullptr && field->offset + field->attribute->size <= header_.bytes ? field
                                                                                     : nullptr;
}

uint64_t Descriptor::bits(int number) const {
  const Kind::Field* field = field_of(kind_, number);
  if (field == nullptr) return 0;
  if (stored_field(number) == nullptr) return field->attribute->default_value;
  uint64_t value = 0;
  std::memcpy(&value, memory_ + field->offset, field->attribute->size);
  return value;
}

void Descriptor::write(int number, const void* value, size_t size) const {
  const Kind::Field* field = stored_field(number);
  if (field == nullptr) reject_number(kind_, number);
  if (value == nullptr || size != field->attribute->size)
    reject(invalid, "the value is null, or its size is not the attribute's",
           field->attribute->name);
  std::memcpy(memory_ + field->offset, value, size);
}

void Descriptor::read(int number, void* value, size_t size, size_t* written) const {
  const Kind::Field* field = stored_field(number);
  if (field == nullptr) reject_number(kind_, number);
  give_attribute(memory_ + field->offset, field->attribute->size, value, size, written);
}

bool Descriptor::has_default(int number) const {
  const Kind::Field* field = field_of(kind_, number);
  return field == nullptr || bits(number) == field->attribute->default_value;
}

void Descriptor::refuse(int number, const char* what, int status) const {
  const Constant& attribute = *kind_.fields[static_cast<size_t>(number)].attribute;
  const int64_t value = attribute.size == 4 ? get<int32_t>(number) : get<int64_t>(number);
  reject_about(attribute.name, status, what, concat("it is ", value));
}

void Descriptor::refuse_all_but(std::initializer_list<int> heeded) const {
  uint64_t skipped = 0;
  for (const int number : heeded) skipped |= uint64_t{1} << number;
  for (int number = 0; number < static_cast<int>(kind_.fields.size()); ++number) {
    if ((skipped >> number & 1) == 0 && !has_default(number))
      refuse(number, "only its default is computed by this backend");
  }
}

}  // namespace cublas_lazy::lt
