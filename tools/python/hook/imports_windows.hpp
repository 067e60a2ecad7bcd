// Changes what the modules of this process call for a function of the system's.
#pragma once

#include <vector>

namespace cublas_lazy::hook {

struct Replacement {
  const char* function;
  void* address;
};

/// In the import table of each module that is loaded now, but for this one and the system's.
void replace_imports(const std::vector<Replacement>& replacements);

}  // namespace cublas_lazy::hook
