// On Hopper a kernel may be set up while the one ahead of it ends, which saves short ones much of
// their time. It must then wait by itself before it touches global memory.
#pragma once

#include <string>
#include <string_view>

namespace cublas_lazy::builtin {

/// A kernel of a lower tier, as PTX for the hopper tier that first waits for its turn. Carrying
/// each kernel in both forms would add a megabyte to every program.
std::string waiting_for_its_turn(std::string_view ptx);

}  // namespace cublas_lazy::builtin
