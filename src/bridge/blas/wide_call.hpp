// A call to a _64 function that its 32-bit form cannot take as it is. The arguments are held as
// words and found by name, so that one splitter serves every type of its family.
#pragma once

#include <array>
#include <climits>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

#include "src/bridge/blas/handle_state.hpp"

namespace cublas_lazy::bridge {

using Word = int64_t;
using Words = std::array<Word, 24>;

struct Parameter {
  enum Kind : uint8_t { other, size, pointer, pointer_array, index_result };
  Kind kind;
  int8_t element_type;  ///< A cudaDataType, or -1 where an argument gives it.
};

struct WideFunction {
  const char* name;
  const char* parameter_names;  ///< In lower case, with spaces between.
  const Parameter* parameters;
  size_t parameter_count;
  /// Calls the 32-bit form. Every size must fit.
  cublasStatus_t (*call_narrow)(const Words&);
};

/// Strided vectors, and no matrix, whole or packed.
constexpr bool is_vector_routine(std::string_view parameter_names) {
  const auto has = [&](std::string_view name) {
    return parameter_names.find(name) != std::string_view::npos;
  };
  return has(" incx") && !has(" lda") && !has(" ap");
}

template <class Value>
Word to_word(Value value) {
  if constexpr (std::is_pointer_v<Value>) {
    return reinterpret_cast<Word>(value);
  } else {
    return static_cast<Word>(value);
  }
}

template <class Value>
Value from_word(Word word) {
  if constexpr (std::is_pointer_v<Value>) {
    return reinterpret_cast<Value>(word);  // NOLINT(performance-no-int-to-ptr)
  } else {
    return static_cast<Value>(word);
  }
}

class WideCall {
 public:
  /// `limit` is the greatest size that the 32-bit form may be given; only tests lower it.
  WideCall(const WideFunction& function, const Words& words, Word limit = INT_MAX)
      : function_(&function), words_(words), limit_(limit) {}

  /// Makes the call by whatever means it takes, or rejects it.
  cublasStatus_t run() const;

  bool has(std::string_view name) const { return position(name).has_value(); }
  Word& operator[](std::string_view name) { return words_[position(name).value()]; }
  Word operator[](std::string_view name) const { return words_[position(name).value()]; }
  Parameter::Kind kind_of(std::string_view name) const;
  /// The name of the vector that a stride belongs to.
  std::string_view pointer_before(std::string_view stride) const;

  cublasHandle_t handle() const { return from_word<cublasHandle_t>((*this)["handle"]); }
  /// The name without "cublas" and "_64", in lower case.
  std::string routine() const;

  /// Of the elements that a pointer argument points to.
  cudaDataType type_of(std::string_view pointer) const;
  void advance(std::string_view pointer, Word elements);

  Word limit() const { return limit_; }
  /// Well under the limit, where old releases cannot overflow in rounding a size up.
  Word piece_size() const { return limit_ / 2 + 1; }
  bool fits(Word size) const { return size <= limit_ && size >= -limit_; }

  /// Rejects the call if a size does not fit.
  cublasStatus_t call_narrow() const;

 private:
  std::optional<size_t> position(std::string_view name) const;
  bool sizes_fit() const;
  cublasStatus_t call_for_index() const;

  const WideFunction* function_;
  Words words_;
  Word limit_;
};

cublasStatus_t split_gemm(const WideCall& call);
cublasStatus_t split_elementwise(const WideCall& call);
cublasStatus_t split_reduction(const WideCall& call);

/// Whether a vector's elements lie too far apart for 32-bit arithmetic, though each size may fit.
bool spans_too_far(const WideCall& call);

}  // namespace cublas_lazy::bridge
