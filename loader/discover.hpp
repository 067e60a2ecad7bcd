// Finds and inspects every cuBLAS and runtime that the settings allow. Opens none of them.
#pragma once

#include "loader/facts.hpp"
#include "loader/places.hpp"

namespace cublas_lazy {

/// Fills the candidates and empty entries of `facts`, from its settings and caller.
void discover(const Process& process, Facts& facts);

/// Brings the candidates up to date with what the process has loaded since.
void rediscover_loaded(const Process& process, Facts& facts);

}  // namespace cublas_lazy
