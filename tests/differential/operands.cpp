#include "tests/differential/operands.hpp"

#include <cuda_runtime_api.h>

#include <cmath>
#include <cstring>
#include <sstream>
#include <stdexcept>

#include "loader/base/text.hpp"
#include "tests/routines/elements.hpp"

namespace cublas_lazy::test {
namespace {

/// An operand starts in the middle of its elements, so that it can be walked backwards.
constexpr size_t elements = 256;
constexpr size_t batch_members = 4;
constexpr size_t area_bytes = elements * 16 + batch_members * sizeof(void*) + 224;
constexpr size_t most_parameters = 24;

/// Grouped GEMM takes an array in the place of each size and scalar.
constexpr size_t groups = 2;

Word array_of_whole_numbers(const Parameter& parameter, int64_t value, char* area) {
  for (size_t i = 0; i < groups; ++i)
    std::memcpy(area + i * parameter.size, &value, parameter.size);
  return word_of(area);
}

Number element_of(const Routine& routine, const Parameter& operand, const Case& values,
                  size_t position, size_t i) {
  const int value = values.at(operand.name);
  const auto whole = [&](size_t part) {
    return static_cast<int>((i * i + 3 * i + position + 2 * part) % 7 + i % 2) / 2 - 1;
  };
  const bool is_first = i == elements / 2;
  if (operand.name == "pivots" && !operand.is_output) return values.at("n");
  if (operand.name == "param" && is_first) return value;
  if (operand.is_scalar() || (is_first && !routine.has("n") && routine.has("x1")))
    return Number(value, value / 2);  // NOLINT(bugprone-integer-division)
  if (operand.name[0] != 'a' || !routine.solves()) return Number(whole(0), whole(1));
  // No pivot is near 0, and no two are near each other.
  const auto scattered = [&](double step) {
    const double fraction = std::fmod(static_cast<double>(i * i) * step, 1.0);
    return std::copysign(0.5 + fraction, std::sin(fraction * 1000));
  };
  return {scattered(0.6180339887), scattered(0.4142135623)};
}

}  // namespace

Operands::Operands() {
  if (cudaMallocHost(reinterpret_cast<void**>(&memory_), most_parameters * area_bytes) != 0)
    throw std::runtime_error("no pinned memory");
}

std::vector<Word> Operands::arguments(const Routine& routine, const Case& values, void* handle) {
  std::vector<Word> words;
  outputs_.clear();
  info_ = nullptr;
  for (const Parameter& parameter : routine.parameters) {
    const int value = values.at(parameter.name);
    const size_t position = words.size();
    char* area = memory_ + position * area_bytes;
    const cudaDataType type = type_of(parameter, values);
    Word& word = words.emplace_back();
    if (value == null || parameter.name == "stream") continue;
    if (parameter.name == "handle") {
      word = word_of(handle);
      continue;
    }
    if (parameter.type == CUDA_R_32I && !parameter.is_output && parameter.name != "pivots") {
      word = parameter.indirections == 0 ? whole_number(parameter, value)
                                         : array_of_whole_numbers(parameter, value, area);
      continue;
    }
    std::vector<Number> numbers(elements);
    for (size_t i = 0; i < elements; ++i)
      numbers[i] = element_of(routine, parameter, values, position, i);
    write_elements(area, type, numbers);
    const size_t size = size_of(type);
    char* middle = area + elements / 2 * size;
    auto* members = reinterpret_cast<char**>(area + elements * 16);
    for (size_t i = 0; i < batch_members; ++i) members[i] = middle + i * 32 * size;
    word = parameter.indirections == 0   ? word_of(*reinterpret_cast<Word*>(middle))
           : parameter.indirections == 1 ? word_of(middle)
                                         : word_of(members);
    if (parameter.name == "info") {
      info_ = reinterpret_cast<int*>(middle);
      *info_ = 1;
    } else if (parameter.is_output) {
      outputs_.push_back({area, type, {area, elements * size}});
    }
  }
  resolution_ = routine.solves() ? 4 : 16;
  return words;
}

unsigned Operands::digest() const {
  unsigned hash = 0;
  for (const Output& output : outputs_) {
    for (const Number number : read_elements(output.start, output.type, elements)) {
      for (const double part : {number.real(), number.imag()}) {
        // Rounded, for quotients, square roots and the sign of a zero.
        const long rounded = std::isfinite(part) ? std::lround(part * resolution_ + 0.013) : 12345;
        hash = (hash + static_cast<unsigned>(rounded)) * 2654435761U;
        hash ^= hash >> 15U;
      }
    }
  }
  return hash >> 24U;
}

std::string Operands::info() const { return info_ != nullptr ? concat(",info=", *info_) : ""; }

std::string Operands::changes() const {
  std::string text;
  for (const Output& output : outputs_) {
    const std::vector<Number> now = read_elements(output.start, output.type, elements);
    const std::vector<Number> before = read_elements(output.before.data(), output.type, elements);
    text += " |";
    for (size_t i = 0; i < elements; ++i) {
      if (now[i] == before[i]) continue;
      std::ostringstream change;
      change << ' ' << static_cast<int>(i - elements / 2) << ':' << now[i];
      text += change.str();
    }
  }
  return text;
}

bool Operands::have_values_changed() const {
  return !are_outputs_untouched() && changes().find(':') != std::string::npos;
}

bool Operands::are_outputs_untouched() const {
  return std::all_of(outputs_.begin(), outputs_.end(), [](const Output& output) {
    return output.before.compare(0, output.before.size(), output.start, output.before.size()) == 0;
  });
}

}  // namespace cublas_lazy::test
