// cuBLAS's routines as data, so that one piece of code can call them all, in any library.
#pragma once

#include <library_types.h>

#include <array>
#include <cstring>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cublas_lazy::test {

struct Parameter {
  std::string name;  ///< Mostly NVIDIA's, in lower case.
  int indirections;
  bool is_output;
  size_t size;                       ///< Of what it is, or in the end points to.
  std::optional<cudaDataType> type;  ///< The same, if that is a number.

  /// Read from the host or the device, as the pointer mode says.
  bool is_scalar() const {
    return !is_output && (name == "alpha" || name == "beta" || name == "cosine" || name == "sine");
  }
};

/// The bytes of one argument.
using Word = std::array<char, 16>;

template <class Value>
Word word_of(Value value) {
  Word word{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a pointer.
  std::memcpy(word.data(), static_cast<const void*>(&value), sizeof value);
  return word;
}

/// The arguments, by the parameter's name. A scalar has its value, any other pointer is 1, and
/// "mode" is the handle's pointer mode.
using Case = std::map<std::string, int>;

constexpr int null = -1000;

struct Routine {
  std::string name;
  /// The result of a legacy function counts as one more, which points to where it is put.
  std::vector<Parameter> parameters;
  void* ours;
  /// Gives the status, or 0 for a legacy function.
  int (*invoke)(void* function, const Word* arguments);
  bool is_legacy;

  /// Ours, with the status of a legacy function too.
  int call(const Word* arguments) const;
  bool has(const std::string& parameter) const;
  bool is_xt() const;
  /// NVIDIA's getrsBatched and gelsBatched, which have no scalars, crash in it on large matrices.
  bool takes_device_mode() const { return has("handle") && !is_xt() && !has("nrhs"); }
  /// Whether the name, without _v2 and _64, ends in one of these.
  bool is(std::initializer_list<std::string_view> families) const;
  /// Whether it divides by elements of A.
  bool solves() const;
};

std::vector<Routine> all_routines();

}  // namespace cublas_lazy::test
