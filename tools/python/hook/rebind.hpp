// Does for a running process what LD_PRELOAD does at its start.
#pragma once

#include <cstdint>
#include <string_view>

namespace cublas_lazy::hook {

/// Binds all other modules, loaded now or later, to `replacement` for a function that this module
/// calls. Its own calls still reach the original. Memory that may not be changed is left alone.
void rebind(std::string_view function, uintptr_t replacement);

}  // namespace cublas_lazy::hook
