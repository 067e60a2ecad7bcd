#pragma once

#include <string>
#include <string_view>

namespace cublas_lazy {

/// Replaces %p with the process id, %h with the host name and %% with %.
std::string expand_file_pattern(std::string_view pattern, long process_id, std::string_view host);

}  // namespace cublas_lazy
