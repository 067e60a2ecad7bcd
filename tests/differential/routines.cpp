#include "tests/differential/routines.hpp"

#include <algorithm>
#include <cstring>
#include <sstream>

#include "src/blas/ops/gemm.hpp"
#include "src/core/signatures.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parenthesised lists.
#define CUBLAS_LAZY_ENTRY(Result, name, parameters, arguments) \
  Result legacy_##name parameters __asm__(#name);
#include "src/core/generated/legacy.inc"
// NOLINTEND(bugprone-macro-parentheses)

namespace cublas_lazy::test {
namespace {

template <class T>
Parameter parameter_of() {
  if constexpr (std::is_same_v<T, cublasHandle_t> || std::is_same_v<T, cudaStream_t>) {
    return {"", 0, false, sizeof(void*), {}};
  } else if constexpr (std::is_pointer_v<T>) {
    using Target = std::remove_pointer_t<T>;
    Parameter parameter = parameter_of<std::remove_const_t<Target>>();
    if (parameter.indirections++ == 0) parameter.is_output = !std::is_const_v<Target>;
    return parameter;
  } else if constexpr (std::is_void_v<T>) {
    return {"", 0, false, 0, {}};
  } else {
    const bool is_whole = std::is_integral_v<T> || std::is_enum_v<T>;
    return {"", 0, false, sizeof(T), is_whole ? CUDA_R_32I : blas::type_of<T>};
  }
}

template <class T>
T read(const Word& word) {
  T value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
  std::memcpy(static_cast<void*>(&value), word.data(), sizeof(T));
  return value;
}

template <auto function, class Pointer = decltype(function)>
struct Caller;

template <auto function, class Result, class... Arguments>
struct Caller<function, Result (*)(Arguments...)> {
  template <size_t... index>
  static int call(const Word* words, std::index_sequence<index...> /*indices*/) {
    if constexpr (std::is_void_v<Result>) {
      function(read<Arguments>(words[index])...);
      return legacy_cublasGetError();
    } else {
      return function(read<Arguments>(words[index])...);
    }
  }

  static Routine routine(const char* name, const char* parameter_names) {
    Routine made{name, {parameter_of<Arguments>()...}, [](const Word* words) {
                   return call(words, std::index_sequence_for<Arguments...>());
                 }};
    std::istringstream names(parameter_names);
    for (Parameter& parameter : made.parameters) names >> parameter.name;
    return made;
  }
};

constexpr const char* grouped =
    "handle transa transb m n k alpha aarray lda barray ldb beta carray ldc groupcount batchcount";
constexpr const char* grouped_ex =
    "handle transa transb m n k alpha aarray atype lda barray btype ldb beta carray ctype ldc "
    "groupcount batchcount computetype";
constexpr const char* legacy_gemm = "transa transb m n k alpha a lda b ldb beta c ldc";

/// In C++ NVIDIA's header overloads some names, so the signature picks one.
#define ROUTINE(name, parameters) \
  (Caller<static_cast<signature_##name*>(name)>::routine(#name, parameters))
#define CUBLAS_LAZY_WIDE(name, parameters)                                  \
  Caller<static_cast<signature_##name*>(name)>::routine(#name, parameters), \
      ROUTINE(name##_64, parameters),
#define LEGACY(name) Caller<legacy_##name>::routine(#name, legacy_gemm)

}  // namespace

bool Routine::has(const std::string& parameter) const {
  return std::any_of(parameters.begin(), parameters.end(),
                     [&](const Parameter& own) { return own.name == parameter; });
}

std::vector<Routine> all_routines() {
  // clang-format off
  return {
#include "src/bridge/generated/wide.inc"
      CUBLAS_LAZY_WIDE(cublasSgemmGroupedBatched, grouped)
      CUBLAS_LAZY_WIDE(cublasDgemmGroupedBatched, grouped)
      CUBLAS_LAZY_WIDE(cublasGemmGroupedBatchedEx, grouped_ex)
      LEGACY(cublasSgemm), LEGACY(cublasDgemm), LEGACY(cublasCgemm), LEGACY(cublasZgemm)};
  // clang-format on
}

}  // namespace cublas_lazy::test
