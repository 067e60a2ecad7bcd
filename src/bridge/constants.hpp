// Attribute numbers and modes, and the releases in which each has its meaning.
#pragma once

#include <cstdint>

#include "src/bridge/native.hpp"

namespace cublas_lazy::bridge {

/// What becomes of a constant that the loaded release lacks; see tools/generator/members.py.
enum class Treatment { hint, translated, refused };

struct Constant {
  const char* name;
  int number;
  Version first;
  Version end;
  Treatment treatment;
  size_t size;  ///< Of an Lt attribute's value; 0 where it is not known.
  uint64_t default_value;
};

#include "src/bridge/generated/constants.inc"

/// What `number` means to programs of the caller's major, if the loaded release lacks that meaning.
const Constant* lacking_constant(Rows<Constant> constants, int number, Component component);

}  // namespace cublas_lazy::bridge
