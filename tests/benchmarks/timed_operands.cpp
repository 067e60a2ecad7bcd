#include "tests/benchmarks/timed_operands.hpp"

#include <algorithm>
#include <random>
#include <stdexcept>

#include "src/blas/ops/operands.hpp"
#include "tests/routines/elements.hpp"
#include "tests/routines/shapes.hpp"

namespace cublas_lazy::test {
namespace {

constexpr size_t all_bytes = size_t{4} << 30;
constexpr size_t pattern_length = 10007;

std::vector<char> bytes_of(const std::vector<Number>& numbers, cudaDataType type) {
  std::vector<char> bytes(numbers.size() * size_of(type));
  write_elements(bytes.data(), type, numbers);
  return bytes;
}

void fill_at_random(char* data, size_t bytes, cudaDataType type, double magnitude) {
  static std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): every run is the same.
  std::uniform_real_distribution uniform(-magnitude, magnitude);
  std::vector<Number> numbers(pattern_length);
  for (Number& number : numbers) number = {uniform(random), uniform(random)};
  const std::vector<char> pattern = bytes_of(numbers, type);
  cudaMemcpy(data, pattern.data(), std::min(bytes, pattern.size()), cudaMemcpyHostToDevice);
  for (size_t done = pattern.size(); done < bytes; done *= 2)
    cudaMemcpy(data + done, data, std::min(done, bytes - done), cudaMemcpyDeviceToDevice);
}

std::vector<Number> small_operand(const Parameter& parameter, const Case& values) {
  if (parameter.name == "param") return {-1, 0.6, -0.8, 0.8, 0.6};
  if (parameter.name != "pivots") return {parameter.name == "sine" ? 0.8 : 0.6};
  const int n = values.at("n");
  std::vector<Number> pivots;
  for (int i = 0; i < n * values.at("batchcount"); ++i)
    pivots.emplace_back(i % n + 1 + (i / n + i % n * 7) % (n - i % n));
  return pivots;
}

double passes_over(const Routine& routine, const Parameter& parameter) {
  const bool is_only_written = routine.is({"copy", "geam", "dgmm", "tpttr", "trttp"});
  const bool is_half = parameter.name == "a" && routine.has("uplo") && !routine.has("k");
  return (parameter.is_output && !is_only_written ? 2 : 1) * (is_half ? 0.5 : 1);
}

}  // namespace

TimedOperands::TimedOperands() {
  if (cudaMalloc(reinterpret_cast<void**>(&memory_), 2 * all_bytes) != cudaSuccess)
    throw std::runtime_error("the operands do not fit on the GPU");
}

char* TimedOperands::take(size_t bytes) {
  char* data = memory_ + taken_;
  taken_ += (bytes + 255) / 256 * 256;
  if (taken_ > all_bytes) throw std::runtime_error("the operands are too large");
  return data;
}

char* TimedOperands::upload(const void* host, size_t bytes) {
  char* data = take(bytes);
  cudaMemcpy(data, host, bytes, cudaMemcpyHostToDevice);
  return data;
}

Word TimedOperands::operand(const Routine& routine, const Case& values,
                            const Parameter& parameter) {
  const cudaDataType type = type_of(parameter, values);
  if (parameter.is_scalar() || parameter.name == "param" || parameter.name == "pivots") {
    const std::vector<char> bytes = bytes_of(small_operand(parameter, values), type);
    return word_of(upload(bytes.data(), bytes.size()));
  }
  const Shape shape = shape_of(routine, values, parameter.name);
  const size_t size = size_of(type);
  const auto members =
      static_cast<size_t>(is_batched(routine, parameter) ? values.at("batchcount") : 1);
  const size_t member_bytes = shape.columns * shape.pitch * size;
  const size_t bytes = members * member_bytes;
  char* data = take(bytes);
  // A triangle with a heavy diagonal keeps the solution far from overflow.
  const bool is_triangle = parameter.name[0] == 'a' && routine.solves() && !parameter.is_output &&
                           !routine.is({"matinvBatched"});
  fill_at_random(data, bytes, type, is_triangle ? 1.0 / values.at("n") : 1);
  const std::vector<char> ones = bytes_of(std::vector<Number>(is_triangle ? members : 0, 1), type);
  const char* source = upload(ones.data(), ones.size());
  for (int column = 0; is_triangle && column < values.at("n"); ++column) {
    cudaMemcpy2DAsync(data + diagonal_place(routine, values, static_cast<size_t>(column)) * size,
                      member_bytes, source, size, size, members, cudaMemcpyDeviceToDevice);
  }
  moved_bytes_ += static_cast<double>(bytes) * passes_over(routine, parameter);
  if (parameter.indirections == 1) return word_of(data);
  std::vector<char*> pointers(members);
  for (size_t i = 0; i < members; ++i) pointers[i] = data + i * member_bytes;
  return word_of(upload(static_cast<void*>(pointers.data()), members * sizeof(char*)));
}

std::vector<std::vector<Word>> TimedOperands::arguments(const Routine& routine,
                                                        const Case& values) {
  taken_ = 0;
  moved_bytes_ = 0;
  std::vector<Word> words;
  words.reserve(routine.parameters.size());
  for (const Parameter& parameter : routine.parameters) {
    words.push_back(parameter.indirections == 0 ? whole_number(parameter, values.at(parameter.name))
                    : parameter.name == "info"  ? word_of(&info_)
                                                : operand(routine, values, parameter));
  }
  // An array of pointers would lead every copy to the first one's matrices.
  const size_t bytes = taken_;
  const size_t copies =
      routine.has("batchcount") ? 1 : std::clamp<size_t>((size_t{64} << 20) / bytes, 1, 16);
  std::vector<std::vector<Word>> calls{words};
  while (calls.size() < copies) {
    cudaMemcpy(take(bytes), memory_, bytes, cudaMemcpyDeviceToDevice);
    for (size_t i = 0; i < words.size(); ++i) {
      if (routine.parameters[i].indirections == 1)
        words[i] = word_of(bit_cast<std::array<char*, 2>>(words[i])[0] + bytes);
    }
    calls.push_back(words);
  }
  cudaMemcpy(memory_ + all_bytes, memory_, taken_, cudaMemcpyDeviceToDevice);
  return calls;
}

void TimedOperands::restore(cudaStream_t stream) const {
  cudaMemcpyAsync(memory_, memory_ + all_bytes, taken_, cudaMemcpyDeviceToDevice, stream);
}

}  // namespace cublas_lazy::test
