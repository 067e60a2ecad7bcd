#include "src/backends/gpu/device/kernels.hpp"
#include "tests/emulator/kernel.hpp"

std::vector<cublas_lazy::emulator::Kernel> cublas_lazy::emulator::tensor_kernels() {
  using namespace builtin;
  return {
#include "tests/emulator/generated/tensor.inc"
#include "tests/emulator/generated/turing.inc"
#include "tests/emulator/generated/volta.inc"
  };
}
