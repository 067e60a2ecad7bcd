#include "src/backends/gpu/gemm/kernel_table.hpp"

#include <iterator>

namespace cublas_lazy::builtin {
namespace {

#include "src/backends/gpu/gemm/generated/gemm_speeds.inc"

/// A new tile gets an optimistic speed, so that the tuner times it on every product.
constexpr Speed speed_of(std::string_view name) {
  // They are sorted by name. A search through all of them would pass clang's limit of steps.
  for (size_t first = 0, end = std::size(measured_speeds); first < end;) {
    const size_t middle = (first + end) / 2;
    const int order = name.compare(measured_speeds[middle].name);
    if (order == 0) return measured_speeds[middle];
    if (order < 0) {
      end = middle;
    } else {
      first = middle + 1;
    }
  }
  return {name, 2, 0.01, 0.1, 0.1, 1, 0.1, 0.1, 1, 1, 0, 0};
}

/// Sorted by precision.
constexpr GemmKernel kernels[] = {
#include "src/backends/gpu/gemm/generated/gemm_kernels.inc"
};

constexpr auto kernels_by_precision = [] {
  std::array<GemmKernels, static_cast<size_t>(Precision::ci8) + 1> ranges{};
  for (const GemmKernel& kernel : kernels) {
    GemmKernels& range = ranges[static_cast<size_t>(kernel.precision)];
    range = {range.first != nullptr ? range.first : &kernel, &kernel + 1};
  }
  return ranges;
}();

}  // namespace

const Overheads overheads = measured_overheads;

GemmKernels all_gemm_kernels() { return {std::begin(kernels), std::end(kernels)}; }

GemmKernels gemm_kernels_for(Precision precision) {
  return kernels_by_precision[static_cast<size_t>(precision)];
}

}  // namespace cublas_lazy::builtin
