// Lt's descriptors. Each is a header, and then the values of its attributes in the order of their
// numbers, with no padding. That is also the order of their age, so the attributes of any release
// fit in the room that its headers give.
#pragma once

#include <cublasLt.h>

#include <array>
#include <cstring>
#include <initializer_list>

#include "src/core/constants.hpp"
#include "src/core/errors.hpp"

namespace cublas_lazy::lt {

constexpr int invalid = CUBLAS_STATUS_INVALID_VALUE;
constexpr int unsupported = CUBLAS_STATUS_NOT_SUPPORTED;

struct Header {
  uint16_t tag;
  uint16_t bytes : 15;
  uint16_t is_allocated : 1;  ///< By us, and not in the caller's memory.
};

/// Where a kind of descriptor keeps each attribute of the caller's major.
struct Kind {
  struct Field {
    const Constant* attribute = nullptr;
    size_t offset = 0;
  };

  constexpr Kind(uint16_t its_tag, Rows<Constant> attributes, const char* its_name)
      : tag(its_tag), name(its_name) {
    for (const Constant& attribute : attributes) {
      if (!attribute.is_known_to_caller()) continue;
      fields[static_cast<size_t>(attribute.number)] = {&attribute, bytes};
      bytes += attribute.size;
    }
  }

  uint16_t tag;
  const char* name;
  std::array<Field, 48> fields{};
  size_t bytes = sizeof(Header);
};

extern const Kind operation_kind;
extern const Kind layout_kind;
extern const Kind preference_kind;
extern const Kind transform_kind;
extern const Kind emulation_kind;

class Descriptor {
 public:
  /// Rejects memory that does not hold one of this kind.
  Descriptor(const Kind& kind, const void* memory);

  /// Gives every attribute its default.
  static Descriptor initialise(const Kind& kind, void* memory, size_t bytes, bool is_allocated);

  bool is_allocated() const { return header_.is_allocated; }

  /// 0 for an attribute that the caller's major lacks.
  uint64_t bits(int number) const;

  template <class Value>
  Value get(int number) const {
    const uint64_t all = bits(number);
    Value value;
    std::memcpy(static_cast<void*>(&value), &all, sizeof value);
    return value;
  }

  template <class Value>
  void set(int number, Value value) const {
    write(number, static_cast<const void*>(&value), sizeof value);
  }

  void write(int number, const void* value, size_t size) const;
  void read(int number, void* value, size_t size, size_t* written) const;

  bool has_default(int number) const;

  /// Rejects the call, and names the attribute and its value.
  [[noreturn]] void refuse(int number, const char* what, int status = unsupported) const;

  /// So that no attribute is ignored, not even one of a later release.
  void refuse_all_but(std::initializer_list<int> heeded) const;

 private:
  const Kind::Field* stored_field(int number) const;

  const Kind& kind_;
  char* memory_;
  Header header_{};
};

}  // namespace cublas_lazy::lt
