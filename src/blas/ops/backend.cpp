#include "src/blas/ops/backend.hpp"

#include <atomic>

namespace cublas_lazy::blas {
namespace {

std::atomic<const Backend*> active_backend{nullptr};

}  // namespace

void use_backend(const Backend& backend) { active_backend = &backend; }

const Backend& backend() { return *active_backend; }

}  // namespace cublas_lazy::blas
