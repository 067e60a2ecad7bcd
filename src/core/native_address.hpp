#pragma once

namespace cublas_lazy {

/// NVIDIA's function. Null unless its library is in use and exports it, and it is not disabled.
void* native_address(const char* name);

}  // namespace cublas_lazy
