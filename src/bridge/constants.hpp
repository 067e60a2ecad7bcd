// Attribute numbers and modes that the loaded release may lack.
#pragma once

#include "src/bridge/native.hpp"
#include "src/core/constants.hpp"

namespace cublas_lazy::bridge {

/// What `number` means to programs of the caller's major, if the loaded release lacks that meaning.
const Constant* lacking_constant(Rows<Constant> constants, int number, Component component);

}  // namespace cublas_lazy::bridge
