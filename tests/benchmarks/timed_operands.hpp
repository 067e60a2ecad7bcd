// Large random operands that are quick to make, and to make again after a call has changed them.
#pragma once

#include <cuda_runtime_api.h>

#include "tests/routines/routines.hpp"

namespace cublas_lazy::test {

class TimedOperands {
 public:
  TimedOperands();

  /// Valid until the next call. Scalars are on the device.
  std::vector<Word> arguments(const Routine& routine, const Case& values);

  /// Also pushes the operands out of the cache.
  void restore(cudaStream_t stream) const;

 private:
  struct Output {
    char* data;
    const char* saved;
    size_t bytes;
  };

  char* take(size_t bytes);
  char* upload(const void* host, size_t bytes);
  Word operand(const Routine& routine, const Case& values, const Parameter& parameter);

  char* memory_ = nullptr;
  size_t taken_ = 0;
  int info_ = 0;
  std::vector<Output> outputs_;
};

}  // namespace cublas_lazy::test
