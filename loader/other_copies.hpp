// What the other copies of the library in this process mean for this one's choice.
#pragma once

#include "loader/discover/places.hpp"
#include "loader/report/report.hpp"

namespace cublas_lazy {

/// Notes which backends those with the same settings use, and which ones cannot share state.
void observe_other_copies(const Process& process, Facts& facts);

/// For those that choose later. They find NVIDIA's libraries by their being loaded.
void publish_own_backend(const Report& report, Component component);

}  // namespace cublas_lazy
