#include "tests/routines/elements.hpp"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "loader/base/text.hpp"

namespace cublas_lazy::test {
namespace {

/// Calls `visit` with a number of the type's parts.
template <class Visit>
auto with_part(cudaDataType type, Visit visit) {
  switch (type) {
    case CUDA_R_64F:
    case CUDA_C_64F: return visit(0.0);
    case CUDA_R_16F:
    case CUDA_C_16F: return visit(__half());
    case CUDA_R_16BF:
    case CUDA_C_16BF: return visit(__nv_bfloat16());
    case CUDA_R_8U:
    case CUDA_R_8I:
    case CUDA_C_8I: return visit(int8_t());
    case CUDA_R_32I: return visit(0);
    default: return visit(0.0F);
  }
}

/// The 16-bit types convert only to and from float.
template <class Part>
using Bridge = std::conditional_t<std::is_arithmetic_v<Part>, Part, float>;

cudaDataType type_of_gemm_scalars(const Case& values) {
  const int compute = values.at("computetype");
  const bool has_parts =
      contains(std::array{CUDA_C_32F, CUDA_C_64F, CUDA_C_16F}, values.at("ctype"));
  if (compute == CUDA_R_16F || compute == 64 || compute == 65) return CUDA_R_16F;
  if (compute == CUDA_R_32I || compute == 72 || compute == 73) return CUDA_R_32I;
  if (contains(std::array<int, 5>{CUDA_R_64F, CUDA_C_64F, 70, 71, 79}, compute))
    return has_parts ? CUDA_C_64F : CUDA_R_64F;
  return has_parts ? CUDA_C_32F : CUDA_R_32F;
}

}  // namespace

cudaDataType type_of(const Parameter& parameter, const Case& values) {
  if (parameter.type) return *parameter.type;
  if (parameter.is_scalar() && values.count("computetype") != 0)
    return type_of_gemm_scalars(values);
  const std::string& name = parameter.name;
  const std::string shared = ends_with(name, "ine") ? "cs" : name.substr(0, 1);
  for (const std::string& stem : {name, shared, std::string(name == "y1" ? "x" : "-")}) {
    const auto named = values.find(stem + "type");
    if (named != values.end()) return static_cast<cudaDataType>(named->second);
  }
  return CUDA_R_32I;
}

bool is_complex(cudaDataType type) {
  return contains(std::array{CUDA_C_32F, CUDA_C_64F, CUDA_C_16F, CUDA_C_16BF, CUDA_C_8I}, type);
}

size_t size_of(cudaDataType type) {
  return with_part(type, [](auto part) { return sizeof part; }) * (is_complex(type) ? 2 : 1);
}

double epsilon_of(cudaDataType type) {
  return with_part(type, [](auto part) {
    using Part = decltype(part);
    return std::is_same_v<Part, __half> ? 0x1p-10
           : std::is_same_v<Part, __nv_bfloat16>
               ? 0x1p-7
               : std::numeric_limits<Bridge<Part>>::epsilon() * 1.0;
  });
}

void write_elements(void* memory, cudaDataType type, const std::vector<Number>& numbers) {
  const bool has_parts = is_complex(type);
  with_part(type, [&](auto part) {
    using Part = decltype(part);
    auto* next = static_cast<Part*>(memory);
    for (const Number number : numbers) {
      *next++ = static_cast<Part>(static_cast<Bridge<Part>>(number.real()));
      if (has_parts) *next++ = static_cast<Part>(static_cast<Bridge<Part>>(number.imag()));
    }
  });
}

std::vector<Number> read_elements(const void* memory, cudaDataType type, size_t count) {
  const bool has_parts = is_complex(type);
  std::vector<Number> numbers(count);
  with_part(type, [&](auto part) {
    using Part = decltype(part);
    const auto* next = static_cast<const Part*>(memory);
    for (Number& number : numbers) {
      number.real(static_cast<Bridge<Part>>(*next++));
      if (has_parts) number.imag(static_cast<Bridge<Part>>(*next++));
    }
  });
  return numbers;
}

Word whole_number(const Parameter& parameter, int value) {
  if (parameter.size != 1) return word_of(int64_t{value});
  const std::string_view letters = parameter.name == "uplo"   ? "lU"
                                   : parameter.name == "side" ? "Lr"
                                   : parameter.name == "diag" ? "nU"
                                                              : "NtC";
  const auto index = static_cast<size_t>(value);
  return word_of(index < letters.size() ? letters[index] : 'x');
}

}  // namespace cublas_lazy::test
