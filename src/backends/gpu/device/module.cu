// One module of PTX. tools/compile-kernels gives the kernel's name, header and type, and its tier's
// CAPABILITY.
#include KERNEL_HEADER
#include "src/backends/gpu/device/common/config.hpp"

namespace cublas_lazy::builtin {

// Naming it makes the compiler emit it.
[[maybe_unused]] const auto kernel = &KERNEL_TYPE::run;

}  // namespace cublas_lazy::builtin
