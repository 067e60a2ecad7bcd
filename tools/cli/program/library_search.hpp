// Where the system's loader finds one library, worked out from the files.
#pragma once

#include "loader/discover/places.hpp"
#include "tools/cli/program/binary.hpp"

namespace cublas_lazy::cli {

struct Located {
  std::string path;          ///< As the loader would name it. Empty if it would not find one.
  bool is_by_rpath = false;  ///< LD_LIBRARY_PATH cannot override that.
};

/// `askers` has the file that asks, then the one that needed that, and so on. A file that was
/// loaded by dlopen comes last.
Located find_library(const std::string& name, const std::vector<std::string>& askers,
                     const std::string& program, const Process& process);

/// $ORIGIN, $LIB and $PLATFORM.
std::string with_tokens_replaced(std::string_view path, const std::string& origin);

}  // namespace cublas_lazy::cli
