#include "src/blas/ops/engine.hpp"

#include <atomic>

namespace cublas_lazy::blas {
namespace {

std::atomic<const Engine*> active_engine{nullptr};

}  // namespace

void use_engine(const Engine& engine) { active_engine = &engine; }

const Engine& engine() { return *active_engine; }

}  // namespace cublas_lazy::blas
