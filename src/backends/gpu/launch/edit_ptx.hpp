// What is written into a kernel's PTX as it is loaded.
#pragma once

#include <string>
#include <string_view>

#include "src/backends/gpu/launch/specialisation.hpp"

namespace cublas_lazy::builtin {

unsigned bits_of(Specialisation how);

/// The name alone for the bits 0.
std::string specialised_name(std::string_view name, Specialisation how);

std::string specialised(std::string ptx, Specialisation how);

/// Programmatic dependent launch: on Hopper a kernel may start while the one ahead of it ends,
/// which hides most of the launch latency. It must then wait by itself before it touches global
/// memory.
///
/// This gives a kernel of a lower tier as PTX for sm_90 with a griddepcontrol.wait, where it
/// calls wait_for_prior_grid or else at its start.
/// Carrying each kernel in both forms would add a megabyte to every program.
std::string for_dependent_launch(std::string_view ptx);

}  // namespace cublas_lazy::builtin
