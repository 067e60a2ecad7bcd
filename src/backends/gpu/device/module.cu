// One module of PTX. tools/compile-kernels gives the kernel's name and type, and its tier's
// CAPABILITY.
#include "src/backends/gpu/device/kernels.hpp"
#include "src/backends/gpu/device/warpgroup_gemm.hpp"

namespace cublas_lazy::builtin {

// Naming it makes the compiler emit it.
[[maybe_unused]] const auto kernel = &KERNEL_TYPE::run;

}  // namespace cublas_lazy::builtin
