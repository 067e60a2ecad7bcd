// The seeded grid of arguments for a routine. It depends on nothing but the routine's name and
// parameters, so answers that were recorded once stay valid.
#pragma once

#include "tests/routines/routines.hpp"

namespace cublas_lazy::test {

Case valid_case(const Routine& routine);
std::vector<Case> edge_cases(const Routine& routine);

std::string describe(const Routine& routine, const Case& values);

}  // namespace cublas_lazy::test
