// The numbers in a routine's operands.
#pragma once

#include <complex>
#include <vector>

#include "tests/routines/routines.hpp"

namespace cublas_lazy::test {

using Number = std::complex<double>;

/// Of its elements.
cudaDataType type_of(const Parameter& parameter, const Case& values);

size_t size_of(cudaDataType type);
bool is_complex(cudaDataType type);
/// The distance from 1 to the next number; 0 for integers.
double epsilon_of(cudaDataType type);

void write_elements(void* memory, cudaDataType type, const std::vector<Number>& numbers);
std::vector<Number> read_elements(const void* memory, cudaDataType type, size_t count);

/// A size, or a mode. For the legacy API that is a letter.
Word whole_number(const Parameter& parameter, int value);

}  // namespace cublas_lazy::test
