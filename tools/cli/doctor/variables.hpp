#pragma once

#include <string>
#include <vector>

namespace cublas_lazy::cli {

/// A sentence for each of these variables that looks like one of ours and is not.
std::vector<std::string> misspelled_variables(const std::vector<std::string>& names);

}  // namespace cublas_lazy::cli
