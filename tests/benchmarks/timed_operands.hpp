// Large random operands that are quick to make, and to make again after a call has changed them.
#pragma once

#include <cuda_runtime_api.h>

#include "tests/routines/routines.hpp"

namespace cublas_lazy::test {

class TimedOperands {
 public:
  TimedOperands();

  /// For some calls, each with a copy of the operands. Valid until it is asked again. Scalars are
  /// on the device.
  std::vector<std::vector<Word>> arguments(const Routine& routine, const Case& values);

  /// What one of those calls must read and write.
  double moved_bytes() const { return moved_bytes_; }

  void restore(cudaStream_t stream) const;

 private:
  char* take(size_t bytes);
  char* upload(const void* host, size_t bytes);
  Word operand(const Routine& routine, const Case& values, const Parameter& parameter);

  char* memory_ = nullptr;
  size_t taken_ = 0;
  int info_ = 0;
  double moved_bytes_ = 0;
};

}  // namespace cublas_lazy::test
