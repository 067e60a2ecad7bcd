#include "tests/routines/routines.hpp"

#include <algorithm>
#include <sstream>

#include "src/core/signatures.hpp"

// Under names of their own, since NVIDIA's headers overload some and make macros of others.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parenthesised lists.
#define CUBLAS_LAZY_ENTRY(Result, name, parameters, arguments) \
  Result entry_##name parameters __asm__(#name);
#include "src/core/generated/blas.inc"
#include "src/core/generated/legacy.inc"
#include "src/core/generated/xt.inc"
#undef CUBLAS_LAZY_ENTRY
// NOLINTEND(bugprone-macro-parentheses)

namespace cublas_lazy::test {
namespace {

template <class T>
constexpr cudaDataType data_type = std::is_same_v<T, float>             ? CUDA_R_32F
                                   : std::is_same_v<T, double>          ? CUDA_R_64F
                                   : std::is_same_v<T, cuComplex>       ? CUDA_C_32F
                                   : std::is_same_v<T, cuDoubleComplex> ? CUDA_C_64F
                                   : std::is_same_v<T, __half>          ? CUDA_R_16F
                                   : std::is_same_v<T, __nv_bfloat16>   ? CUDA_R_16BF
                                                                        : CUDA_R_32I;

template <class T>
Parameter parameter_of() {
  using Target = std::remove_pointer_t<T>;
  if constexpr (std::is_same_v<T, cublasHandle_t> || std::is_same_v<T, cublasXtHandle_t> ||
                std::is_same_v<T, cudaStream_t> || std::is_function_v<Target>) {
    return {"", 0, false, sizeof(void*), {}};
  } else if constexpr (std::is_pointer_v<T>) {
    Parameter parameter = parameter_of<std::remove_const_t<Target>>();
    if (parameter.indirections++ == 0) parameter.is_output = !std::is_const_v<Target>;
    return parameter;
  } else if constexpr (std::is_void_v<T>) {
    return {"", 0, false, 0, {}};
  } else {
    return {"", 0, false, sizeof(T), data_type<T>};
  }
}

template <class T>
T read(const Word& word) {
  T value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
  std::memcpy(static_cast<void*>(&value), word.data(), sizeof(T));
  return value;
}

template <class Result, class... Arguments, size_t... index>
int call_with(Result (*function)(Arguments...), [[maybe_unused]] const Word* words,
              std::index_sequence<index...> /*indices*/) {
  if constexpr (std::is_same_v<Result, cublasStatus_t>) {
    return function(read<Arguments>(words[index])...);
  } else if constexpr (std::is_void_v<Result>) {
    function(read<Arguments>(words[index])...);
    return 0;
  } else {
    *read<Result*>(words[sizeof...(index)]) = function(read<Arguments>(words[index])...);
    return 0;
  }
}

template <class Result, class... Arguments>
Routine routine_of(const char* name, Result (*function)(Arguments...)) {
  constexpr bool is_legacy = !std::is_same_v<Result, cublasStatus_t>;
  const auto invoke = [](void* address, const Word* words) {
    return call_with(reinterpret_cast<Result (*)(Arguments...)>(address), words,
                     std::index_sequence_for<Arguments...>());
  };
  Routine routine{
      name, {parameter_of<Arguments>()...}, reinterpret_cast<void*>(function), invoke, is_legacy};
  if constexpr (is_legacy && !std::is_void_v<Result>)
    routine.parameters.push_back(parameter_of<Result*>());
  return routine;
}

std::string stem_of(std::string name) {
  for (const std::string_view part : {"_64", "_v2", "Xt"}) {
    if (const size_t at = name.find(part); at != std::string::npos) name.erase(at, part.size());
  }
  return name;
}

/// By the end of the name. The first that fits counts.
constexpr std::pair<const char*, const char*> parameter_names[] = {
    {"GroupedBatched",
     "handle transa transb m n k alpha aarray lda barray ldb beta carray ldc groupcount "
     "batchcount"},
    {"GroupedBatchedEx",
     "handle transa transb m n k alpha aarray atype lda barray btype ldb beta carray ctype ldc "
     "groupcount batchcount computetype"},
    {"dgmm", "handle side m n a lda x incx c ldc"},
    {"spmm", "handle side uplo m n alpha ap b ldb beta c ldc"},
    {"tpttr", "handle uplo n ap a lda"},
    {"trttp", "handle uplo n a lda ap"},
    {"rot", "handle n x incx y incy cosine sine"},
    {"RotEx", "handle n x xtype incx y ytype incy cosine sine cstype executiontype"},
    {"rotg", "handle x1 y1 cosine sine"},
    {"RotgEx", "handle x1 y1 xtype cosine sine cstype executiontype"},
    {"rotmg", "handle d1 d2 x1 y1 param"},
    {"RotmgEx", "handle d1 d1type d2 d2type x1 xtype y1 ytype param paramtype executiontype"},
    {"getrfBatched", "handle n aarray lda pivots infos batchcount"},
    {"getrsBatched", "handle trans n nrhs aarray lda pivots barray ldb info batchcount"},
    {"getriBatched", "handle n aarray lda pivots carray ldc infos batchcount"},
    {"matinvBatched", "handle n aarray lda carray ldc infos batchcount"},
    {"geqrfBatched", "handle m n aarray lda tauarray info batchcount"},
    {"gelsBatched", "handle trans m n nrhs aarray lda carray ldc info infos batchcount"},
#define CUBLAS_LAZY_WIDE(name, parameters) {#name, parameters},
#include "src/bridge/generated/wide.inc"
};

/// False for a function that computes nothing.
bool name_parameters(Routine& routine) {
  static const auto stems = [] {
    std::vector<std::string> all;
    for (const auto& row : parameter_names) all.push_back(stem_of(row.first));
    return all;
  }();
  const std::string stem = stem_of(routine.name);
  const auto found = std::find_if(stems.begin(), stems.end(), [&](const std::string& end) {
    return stem.size() >= end.size() &&
           stem.compare(stem.size() - end.size(), end.size(), end) == 0;
  });
  if (found == stems.end()) return false;
  std::istringstream names(parameter_names[found - stems.begin()].second);
  if (std::string handle; routine.is_legacy) names >> handle;
  for (Parameter& parameter : routine.parameters) names >> parameter.name;
  return true;
}

}  // namespace

int Routine::call(const Word* arguments) const {
  const int status = invoke(ours, arguments);
  return is_legacy ? entry_cublasGetError() : status;
}

bool Routine::has(const std::string& parameter) const {
  return std::any_of(parameters.begin(), parameters.end(),
                     [&](const Parameter& own) { return own.name == parameter; });
}

bool Routine::is_xt() const { return name.rfind("cublasXt", 0) == 0; }

bool Routine::is(std::initializer_list<std::string_view> families) const {
  const std::string stem = stem_of(name);
  return std::any_of(families.begin(), families.end(), [&](std::string_view end) {
    return stem.size() >= end.size() &&
           stem.compare(stem.size() - end.size(), end.size(), end) == 0;
  });
}

bool Routine::solves() const {
  return is({"sv", "trsm", "trsmBatched"}) || has("info") || has("infos");
}

std::vector<Routine> all_routines() {
  std::vector<Routine> routines;
  const auto add = [&](Routine routine) {
    if (name_parameters(routine)) routines.push_back(std::move(routine));
  };
#define CUBLAS_LAZY_ENTRY(Result, name, parameters, arguments) add(routine_of(#name, entry_##name));
#include "src/core/generated/blas.inc"
#include "src/core/generated/legacy.inc"
#include "src/core/generated/xt.inc"
  return routines;
}

}  // namespace cublas_lazy::test
