// The seeded grid of arguments for a routine. It depends on nothing but the routine's name and
// parameters, so answers that were recorded once stay valid.
#pragma once

#include <map>

#include "tests/differential/routines.hpp"

namespace cublas_lazy::test {

/// By the parameter's name. A scalar has its value, any other pointer is 1, and "mode" is the
/// handle's pointer mode.
using Case = std::map<std::string, int>;

constexpr int null = -1000;

Case valid_case(const Routine& routine);
std::vector<Case> edge_cases(const Routine& routine);

std::string describe(const Routine& routine, const Case& values);

}  // namespace cublas_lazy::test
