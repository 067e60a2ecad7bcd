// The kernels' source, compiled for the host.
#pragma once

#include <functional>
#include <vector>

namespace cublas_lazy::emulator {

struct Kernel {
  const char* name;
  int threads;
  /// Copies the arguments, as a launch does.
  std::function<void()> (*bind)(const void* arguments);
};

template <class Arguments>
std::function<void()> bound(void (*function)(Arguments), const void* arguments) {
  return [function, copy = *static_cast<const Arguments*>(arguments)] { function(copy); };
}

template <class Source>
constexpr Kernel emulated(const char* name) {
  return {name, Source::threads_in_a_block,
          [](const void* arguments) { return bound(Source::run, arguments); }};
}

std::vector<Kernel> portable_kernels();
/// Those of every tier with mma.
std::vector<Kernel> tensor_kernels();

}  // namespace cublas_lazy::emulator
