// The planner's plans as Lt's algorithms. blas::LtBackend describes these.
#pragma once

#include "src/blas/ops/lt_backend.hpp"

namespace cublas_lazy::builtin {

std::vector<blas::KernelFamily> kernel_families_for(const FusedProduct& problem);

std::vector<blas::Alternative> list_alternatives(const FusedProduct& problem, bool lists_all,
                                                 const blas::Queue& queue);

std::optional<blas::Alternative> alternative_for(const FusedProduct& problem,
                                                 const blas::Algorithm& algorithm,
                                                 const blas::Queue& queue);

}  // namespace cublas_lazy::builtin
