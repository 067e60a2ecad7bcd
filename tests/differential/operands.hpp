// Turns a case into arguments. All operands lie in pinned memory, which serves as both host and
// device memory, and hold small whole numbers, so that every order of summing gives the same bits.
// Only a matrix that is divided by holds fractions.
#pragma once

#include "tests/differential/edge_cases.hpp"

namespace cublas_lazy::test {

class Operands {
 public:
  Operands();

  std::vector<Word> arguments(const Routine& routine, const Case& values, void* handle);

  /// One byte that stands for the outputs of the last arguments.
  unsigned digest() const;

  /// What LAPACK's routines said of their arguments, which they do when they fail too.
  std::string info() const;

  /// The elements that have changed, for a person to read.
  std::string changes() const;

  bool are_outputs_untouched() const;
  /// The sign of a zero does not count.
  bool have_values_changed() const;

 private:
  struct Output {
    const char* start;
    cudaDataType type;
    std::string before;
  };

  char* memory_ = nullptr;
  std::vector<Output> outputs_;
  int* info_ = nullptr;
  double resolution_ = 0;
};

}  // namespace cublas_lazy::test
