// cuBLAS's routines as data, so that one piece of code can call them all.
#pragma once

#include <library_types.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace cublas_lazy::test {

struct Parameter {
  std::string name;  ///< NVIDIA's, in lower case.
  int indirections;
  bool is_output;
  size_t size;                       ///< Of what it is, or in the end points to.
  std::optional<cudaDataType> type;  ///< The same, if that is a number.
};

/// The bytes of one argument.
using Word = std::array<char, 16>;

struct Routine {
  std::string name;
  std::vector<Parameter> parameters;
  int (*call)(const Word* arguments);  ///< Gives the status.

  bool has(const std::string& parameter) const;
};

std::vector<Routine> all_routines();

}  // namespace cublas_lazy::test
