// Undoes the move-to-front coding of names, which tools/kernels/renaming.py explains.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cublas_lazy::builtin {

/// None if it refers to a name that has not been mentioned.
std::optional<std::string> with_numbered_names(std::string_view by_recency);

}  // namespace cublas_lazy::builtin
