// The builtin backend's Engine, which gives the driver's errors cuBLAS's statuses.
#pragma once

namespace cublas_lazy::builtin {

/// Makes the front end compute with our kernels.
void prepare();

}  // namespace cublas_lazy::builtin
