// One valid call of a routine, with seeded random operands, that can be made in any library.
#pragma once

#include <random>

#include "tests/routines/elements.hpp"
#include "tests/routines/library.hpp"
#include "tests/routines/shapes.hpp"

namespace cublas_lazy::test {

/// What must stay as it is in an output. Inputs have NaN where they must not be read.
constexpr double guard_value = 96;

struct Operand {
  cudaDataType type;
  Shape shape;
  size_t members;
  size_t member_step;
  size_t first;  ///< Guards lie before it, which also varies the alignment.
  std::vector<Number> elements;

  Number& at(size_t member, size_t row, size_t column) {
    return elements[first + member * member_step + column * shape.pitch + row];
  }
  Number at(size_t member, size_t row, size_t column) const {
    return elements[first + member * member_step + column * shape.pitch + row];
  }
};

using Operands = std::map<std::string, Operand>;

struct Outcome {
  int status = 0;
  Operands outputs;
  std::string bytes;  ///< Of all outputs.
};

class Trial {
 public:
  /// Any matrix that is divided by is well conditioned, and has no near ties among its pivots.
  Trial(const Routine& routine, Case values, std::mt19937& random);

  /// Replays it from a graph if `captured_stream` is the library's stream.
  Outcome run(const Library& library, cudaStream_t captured_stream = nullptr) const;

  /// Whether a graph can hold it.
  bool is_asynchronous() const;

  /// Rounds each operand to its type, after a test has changed it.
  void round();

  std::string description() const;

  const Routine& routine;
  const Case values;
  Operands operands;

 private:
  bool is_on_host(const Parameter& parameter) const;
};

/// Modes, strides and types at random, for sizes that are given.
Case random_case(const Routine& routine, const Case& sizes, std::mt19937& random);

}  // namespace cublas_lazy::test
