// Turns a case into arguments. All operands lie in pinned memory, which serves as both host and
// device memory, and hold small whole numbers, so that every order of summing gives the same bits.
#pragma once

#include <cublas_v2.h>

#include "tests/differential/edge_cases.hpp"

namespace cublas_lazy::test {

class Operands {
 public:
  Operands();

  std::vector<Word> arguments(const Routine& routine, const Case& values, cublasHandle_t handle);

  /// One byte that stands for the outputs of the last arguments.
  unsigned digest() const;

  bool are_outputs_untouched() const;

 private:
  struct Output {
    const char* start;
    cudaDataType type;
    std::string before;
  };

  char* memory_ = nullptr;
  std::vector<Output> outputs_;
};

}  // namespace cublas_lazy::test
