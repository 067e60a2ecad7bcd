// The last steps of levels 2 and 3: the quick returns, the checks of what will be touched, and the
// algorithm.
#pragma once

#include "src/blas/api/call.hpp"

namespace cublas_lazy::blas {

/// Neither takes an empty output. b may be c if a is triangular.
void submit(const Call& call, Product problem);
void submit(const Call& call, const Solve& problem);

}  // namespace cublas_lazy::blas
