// The kernels' source, compiled for the host.
#pragma once

#include <vector>

namespace cublas_lazy::emulator {

struct Kernel {
  const char* name;
  int threads;
  void (*run)(const void* arguments);
};

template <class Arguments>
void call(void (*function)(Arguments), const void* arguments) {
  function(*static_cast<const Arguments*>(arguments));
}

template <class Source>
constexpr Kernel emulated(const char* name) {
  return {name, Source::threads_in_a_block,
          [](const void* arguments) { call(Source::run, arguments); }};
}

std::vector<Kernel> portable_kernels();
std::vector<Kernel> tensor_kernels();

}  // namespace cublas_lazy::emulator
