// Where our backends may differ from cuBLAS. Each is a row of docs/differences.md.
#pragma once

#include "tests/differential/transcript.hpp"

namespace cublas_lazy::test {

struct KnownDifference {
  const char* row;      ///< How its row in the manual begins.
  const char* warning;  ///< What we log where we accept the call, or null if we refuse it.
  bool (*explains)(const Entry& theirs, const Entry& ours);
};

const std::vector<KnownDifference>& known_differences();

}  // namespace cublas_lazy::test
