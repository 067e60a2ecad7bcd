// Tells the user about a choice: in the log, and in the file that CUBLAS_LAZY_REPORT names.
#pragma once

#include "loader/report/report.hpp"

namespace cublas_lazy {

/// Logs what was skipped and chosen for a component. Nothing is said twice.
void announce(const Report& report, Component component);

/// Logs why calls to a component fail, and what to try.
void announce_failure(const Report& report, Component component);

void save_report(const Report& report);

}  // namespace cublas_lazy
