// What a program would get without us, as a candidate that `select` can judge.
#pragma once

#include "loader/facts/facts.hpp"
#include "tools/cli/program/dependencies.hpp"

namespace cublas_lazy::cli {

struct OwnLibrary {
  std::optional<Candidate> candidate;
  /// Why the loader's Lt is not that of its cuBLAS. The candidate then has the one of its install.
  std::string fault;
};

/// `found` is what the loader would take for that library, or empty. For cuBLAS or Lt, the other
/// half of the pair is among `loaded`, or else comes with `loading`.
OwnLibrary own_library(Library library, int major, const std::string& found,
                       const Dependencies& loading, const std::vector<std::string>& loaded);

/// `lt` is the one that the loader would give it, or empty.
OwnLibrary pair_of(const std::string& cublas, int major, const std::string& lt,
                   const std::vector<std::string>& loaded);

}  // namespace cublas_lazy::cli
