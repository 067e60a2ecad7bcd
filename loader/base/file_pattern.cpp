#include "loader/base/file_pattern.hpp"

#include "loader/base/text.hpp"

namespace cublas_lazy {

std::string expand_file_pattern(std::string_view pattern, long process_id, std::string_view host) {
  std::string path;
  while (!pattern.empty()) {
    if (consume(pattern, "%p")) {
      path += std::to_string(process_id);
    } else if (consume(pattern, "%h")) {
      path += host;
    } else if (consume(pattern, "%%")) {
      path += '%';
    } else {
      path += pattern[0];
      pattern.remove_prefix(1);
    }
  }
  return path;
}

}  // namespace cublas_lazy
