// How the transcript programs watch one call.
#pragma once

#include <cuda_runtime_api.h>

#include <chrono>
#include <functional>
#include <string>

namespace cublas_lazy::test {

/// Prints "@ call -> outcome". The mark sets it apart from what cuBLAS itself writes to stdout.
void print_case(const std::string& call, const std::string& outcome);

/// The signal that ended the call, or 0 if it returned. SIGALRM ends one that hangs.
int fatal_signal_of(const std::function<void()>& call);

/// Makes the call while `own` and an unrelated stream are both held up, and lets go of first one
/// and then the other, each after `patience`. Says what the call waited for.
const char* waiting_of(const std::function<void()>& call, cudaStream_t own,
                       std::chrono::microseconds patience);

/// For waiting_of, from how long the call takes when nothing holds it up.
std::chrono::microseconds patience_for(const std::function<void()>& call);

}  // namespace cublas_lazy::test
