// Loads the winner, and confirms that it is what its files said.
#pragma once

#include "loader/facts/facts.hpp"

namespace cublas_lazy {

/// Sets the handles and the exact version; or the defect, with nothing left open.
void open_candidate(Candidate& candidate);

/// For a candidate that no call has been bound to.
void close_candidate(Candidate& candidate);

void* find_native(const Candidate& candidate, FunctionId id);

}  // namespace cublas_lazy
