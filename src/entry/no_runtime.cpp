// Takes the place of the runtime's entry points in libcublas_lazy_blas.a.
#include "src/module.hpp"

bool cublas_lazy::caller_keeps_own_runtime() { return true; }
