// The state of the one module (program or plug-in) that this copy of the library is linked into.
// Defined in src/dispatch, which knows the entry points and the backends.
#pragma once

#include <optional>
#include <string>

#include "loader/chooser.hpp"
#include "loader/formats/note.hpp"

namespace cublas_lazy {

Chooser& chooser();

/// Defined beside the entry points, so it differs between the archives.
extern const Note own_note;

Caller describe_caller();

/// False once the settings have been read. No value means the environment's.
bool override_setting(Variable variable, const std::optional<std::string>& value);

}  // namespace cublas_lazy
