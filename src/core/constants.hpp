// Attribute numbers and modes, and the releases in which each has its meaning.
#pragma once

#include <cublas_v2.h>

#include <cstddef>
#include <cstdint>

#include "loader/catalog/catalog.hpp"

namespace cublas_lazy {

/// A view of one of the generated tables.
template <class Row>
class Rows {
 public:
  template <size_t count>
  constexpr Rows(const Row (&rows)[count]) : begin_(rows), end_(rows + count) {}

  constexpr const Row* begin() const { return begin_; }
  constexpr const Row* end() const { return end_; }

 private:
  const Row* begin_;
  const Row* end_;
};

/// What becomes of a constant that the loaded release lacks; see tools/generator/members.py.
enum class Treatment { hint, translated, refused };

struct Constant {
  /// In some release of its major.
  constexpr bool is_known_to_caller() const {
    return first.major <= CUBLAS_VER_MAJOR && Version{CUBLAS_VER_MAJOR} < end;
  }

  const char* name;
  int number;
  Version first;
  Version end;
  Treatment treatment;
  size_t size;  ///< Of an Lt attribute's value; 0 where it is not known.
  uint64_t default_value;
};

#include "src/core/generated/constants.inc"

/// What `number` means to programs of the caller's major, or null.
const Constant* callers_constant(Rows<Constant> constants, int number);

/// By Lt's rules for every getter: a size of 0 asks for the size, and any other must be exact.
void give_attribute(const void* value, size_t its_size, void* buffer, size_t size, size_t* written);

}  // namespace cublas_lazy
