#include "tests/differential/operands.hpp"

#include <cuda_runtime_api.h>

#include <cmath>
#include <cstring>
#include <stdexcept>

#include "loader/base/text.hpp"

namespace cublas_lazy::test {
namespace {

/// An operand starts in the middle of its elements, so that it can be walked backwards.
constexpr size_t elements = 256;
constexpr size_t batch_members = 4;
constexpr size_t area_bytes = elements * 16 + batch_members * sizeof(void*) + 224;
constexpr size_t most_parameters = 24;

/// Calls `visit` with a null pointer to the type of a number's parts, and with their count.
template <class Visit>
void with_parts(cudaDataType type, Visit visit) {
  const auto as = [&](auto part, size_t count) {
    visit(static_cast<decltype(part)*>(nullptr), count);
  };
  switch (type) {
    case CUDA_R_64F: return as(0.0, 1);
    case CUDA_C_64F: return as(0.0, 2);
    case CUDA_C_32F: return as(0.0F, 2);
    case CUDA_R_16F: return as(__half(), 1);
    case CUDA_C_16F: return as(__half(), 2);
    case CUDA_R_16BF: return as(__nv_bfloat16(), 1);
    case CUDA_R_8U:
    case CUDA_R_8I: return as(int8_t(), 1);
    case CUDA_C_8I: return as(int8_t(), 2);
    case CUDA_R_32I: return as(0, 1);
    default: return as(0.0F, 1);
  }
}

/// Gives the size of an element.
template <class PartAt>
size_t fill(void* memory, cudaDataType type, size_t count, PartAt part_at) {
  size_t size = 0;
  with_parts(type, [&](auto* typed, size_t parts) {
    using Part = std::remove_pointer_t<decltype(typed)>;
    for (size_t i = 0; i < count * parts; ++i)
      static_cast<Part*>(memory)[i] =
          static_cast<Part>(static_cast<float>(part_at(i / parts, i % parts)));
    size = sizeof(Part) * parts;
  });
  return size;
}

cudaDataType scalar_type(const Case& values) {
  const int compute = values.at("computetype");
  const bool is_complex =
      contains(std::array{CUDA_C_32F, CUDA_C_64F, CUDA_C_16F}, values.at("ctype"));
  if (compute == CUDA_R_16F || compute == 64 || compute == 65) return CUDA_R_16F;
  if (compute == CUDA_R_32I || compute == 72 || compute == 73) return CUDA_R_32I;
  if (contains(std::array<int, 5>{CUDA_R_64F, CUDA_C_64F, 70, 71, 79}, compute))
    return is_complex ? CUDA_C_64F : CUDA_R_64F;
  return is_complex ? CUDA_C_32F : CUDA_R_32F;
}

cudaDataType type_of(const Parameter& parameter, const Case& values) {
  if (parameter.type) return *parameter.type;
  if (parameter.name == "alpha" || parameter.name == "beta") return scalar_type(values);
  const auto named = values.find(parameter.name.substr(0, 1) + "type");
  return named != values.end() ? static_cast<cudaDataType>(named->second) : CUDA_R_32I;
}

template <class Value>
Word word_of(Value value) {
  Word word{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a pointer.
  std::memcpy(word.data(), static_cast<const void*>(&value), sizeof value);
  return word;
}

/// Grouped GEMM takes an array in the place of each size and scalar.
constexpr size_t groups = 2;

Word whole_number(const Parameter& parameter, int64_t value, char* area) {
  const bool is_letter = parameter.size == 1;
  if (is_letter) return word_of(value >= 0 && value < 3 ? "NtC"[value] : 'x');
  if (parameter.indirections == 0) return word_of(value);
  for (size_t i = 0; i < groups; ++i)
    std::memcpy(area + i * parameter.size, &value, parameter.size);
  return word_of(area);
}

Word scalar(const Parameter& parameter, cudaDataType type, int value, char* area) {
  fill(area, type, groups, [&](size_t, size_t part) { return part == 0 ? value : value / 2; });
  return parameter.indirections == 0 ? word_of(*reinterpret_cast<Word*>(area)) : word_of(area);
}

}  // namespace

Operands::Operands() {
  if (cudaMallocHost(reinterpret_cast<void**>(&memory_), most_parameters * area_bytes) != 0)
    throw std::runtime_error("no pinned memory");
}

std::vector<Word> Operands::arguments(const Routine& routine, const Case& values,
                                      cublasHandle_t handle) {
  std::vector<Word> words;
  outputs_.clear();
  for (const Parameter& parameter : routine.parameters) {
    const int value = values.at(parameter.name);
    const size_t position = words.size();
    char* area = memory_ + position * area_bytes;
    const cudaDataType type = type_of(parameter, values);
    Word& word = words.emplace_back();
    if (value == null || parameter.name == "stream") continue;
    if (parameter.name == "handle") {
      word = word_of(handle);
    } else if (parameter.name == "alpha" || parameter.name == "beta") {
      word = scalar(parameter, type, value, area);
    } else if (parameter.type == CUDA_R_32I && !parameter.is_output) {
      word = whole_number(parameter, value, area);
    } else {
      const size_t size = fill(area, type, elements, [&](size_t i, size_t part) {
        return static_cast<int>((i * i + 3 * i + position + 2 * part) % 7 + i % 2) / 2 - 1;
      });
      char* middle = area + elements / 2 * size;
      auto* members = reinterpret_cast<char**>(area + elements * 16);
      for (size_t i = 0; i < batch_members; ++i) members[i] = middle + i * 32 * size;
      word = parameter.indirections == 2 ? word_of(members) : word_of(middle);
      if (parameter.is_output) outputs_.push_back({area, type, {area, elements * size}});
    }
  }
  return words;
}

unsigned Operands::digest() const {
  unsigned hash = 0;
  for (const Output& output : outputs_) {
    with_parts(output.type, [&](auto* typed, size_t parts) {
      for (size_t i = 0; i < elements * parts; ++i) {
        // Rounded, for the square root of a norm and the sign of a zero.
        const auto part = static_cast<float>(
            reinterpret_cast<const std::remove_pointer_t<decltype(typed)>*>(output.start)[i]);
        hash = (hash + static_cast<unsigned>(std::lround(part * 16))) * 2654435761U;
        hash ^= hash >> 15U;
      }
    });
  }
  return hash >> 24U;
}

bool Operands::are_outputs_untouched() const {
  return std::all_of(outputs_.begin(), outputs_.end(), [](const Output& output) {
    return output.before.compare(0, output.before.size(), output.start, output.before.size()) == 0;
  });
}

}  // namespace cublas_lazy::test
