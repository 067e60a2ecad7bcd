#include "tests/differential/known_differences.hpp"

#include <cublas_v2.h>

#include <array>

#include "loader/base/text.hpp"

namespace cublas_lazy::test {
namespace {

bool is_a(const Entry& entry, const char* family) {
  return entry.routine().find(family) != std::string::npos;
}

bool is_invalid(const Entry& entry) { return entry.status() == CUBLAS_STATUS_INVALID_VALUE; }

bool is_unsupported(const Entry& entry) { return entry.status() == CUBLAS_STATUS_NOT_SUPPORTED; }

/// What cuBLAS says after a launch or a copy that it should not have tried.
bool broke_down(const Entry& entry) {
  return contains(
      std::array<int, 5>{Entry::crashed, CUBLAS_STATUS_ALLOC_FAILED, CUBLAS_STATUS_MAPPING_ERROR,
                         CUBLAS_STATUS_EXECUTION_FAILED, CUBLAS_STATUS_INTERNAL_ERROR},
      entry.status());
}

bool has_null(const Entry& entry) { return entry.call.find("=null") != std::string::npos; }

bool is_rank_k_ex(const Entry& entry) { return is_a(entry, "rkEx") || is_a(entry, "rk3mEx"); }

bool has_zero_output_stride(const Entry& entry) {
  const bool writes_x = is_a(entry, "rot") || is_a(entry, "Rot") || is_a(entry, "wap");
  return entry.argument("incy") == "0" || (writes_x && entry.argument("incx") == "0");
}

bool has_input_type(const Entry& entry, cudaDataType type) {
  return entry.argument("atype") == std::to_string(type);
}

}  // namespace

const std::vector<KnownDifference>& known_differences() {
  using Theirs = const Entry&;
  using Ours = const Entry&;
  static const std::vector<KnownDifference> all{
      {"A null handle", nullptr,
       [](Theirs, Ours ours) {
         return ours.argument("handle") == "null" && ours.status() == CUBLAS_STATUS_NOT_INITIALIZED;
       }},
      {"A zero stride in an output", nullptr,
       [](Theirs, Ours ours) { return has_zero_output_stride(ours) && is_invalid(ours); }},
      {"An operation other than N, T or C", nullptr,
       [](Theirs, Ours ours) {
         return is_a(ours, "gemv") &&
                !contains(std::array{"0", "1", "2"}, ours.argument("trans")) && is_invalid(ours);
       }},
      {"A negative batch count", nullptr,
       [](Theirs, Ours ours) { return ours.argument("batchcount") == "-1" && is_invalid(ours); }},
      {"An `lda` below 1", nullptr,
       [](Theirs, Ours ours) {
         return is_a(ours, "gemv") && is_a(ours, "Batched") &&
                std::stoi(ours.argument("lda")) < 1 && is_invalid(ours);
       }},
      {"A negative length", nullptr,
       [](Theirs theirs, Ours ours) {
         return is_a(ours, "etVector") && ours.argument("n") == "-1" && broke_down(theirs);
       }},
      {"A null scalar, result or operand", nullptr,
       [](Theirs theirs, Ours ours) { return broke_down(theirs) && has_null(ours); }},
      {"Unsupported types and another wrong argument", nullptr,
       [](Theirs theirs, Ours ours) {
         return (is_a(ours, "BatchedEx") || is_rank_k_ex(ours)) && is_unsupported(theirs) &&
                is_invalid(ours);
       }},
      {"A type for C other than complex f32", nullptr,
       [](Theirs, Ours ours) {
         return is_rank_k_ex(ours) && ours.argument("ctype") != std::to_string(CUDA_C_32F) &&
                is_unsupported(ours);
       }},
      {"int8 with B transposed", "int8 GEMM: this layout",
       [](Theirs theirs, Ours ours) {
         return has_input_type(ours, CUDA_R_8I) && !is_a(ours, "Grouped") && is_unsupported(theirs);
       }},
      {"Complex int8", "complex int8 GEMM",
       [](Theirs theirs, Ours ours) {
         return has_input_type(ours, CUDA_C_8I) && ours.argument("k") == "0" &&
                is_unsupported(theirs);
       }},
      {"A negative batch stride", "a negative stride with scalars",
       [](Theirs theirs, Ours ours) {
         return is_a(ours, "Strided") && ours.argument("mode") == "1" &&
                ours.call.find("=-32") != std::string::npos && is_unsupported(theirs);
       }},
      {"A null array", "null array for A or B",
       [](Theirs theirs, Ours ours) {
         return broke_down(theirs) && ours.argument("k") == "0" &&
                (ours.argument("aarray") == "null" || ours.argument("barray") == "null");
       }},
      {"Mixed, integer or complex types", "cuBLAS refuses these types",
       [](Theirs theirs, Ours ours) {
         return is_a(ours, "GroupedBatchedEx") && is_unsupported(theirs);
       }},
      {"A null operand where `alpha` is 0", "a null operand is not read",
       [](Theirs theirs, Ours ours) {
         return theirs.status() != 0 && ours.argument("alpha") == "0" && has_null(ours);
       }},
      {"A null scalar in an empty problem", "may fail on a null scalar",
       [](Theirs theirs, Ours ours) {
         return theirs.status() != 0 &&
                (ours.argument("alpha") == "null" || ours.argument("beta") == "null");
       }},
      {"Null infos", "may fault on null infos",
       [](Theirs theirs, Ours ours) {
         return is_a(ours, "getrf") && ours.argument("infos") == "null" && broke_down(theirs);
       }},
      {"An empty batch", "fails on an empty batch",
       [](Theirs theirs, Ours ours) {
         return is_a(ours, "getrs") && ours.argument("batchcount") == "0" && broke_down(theirs);
       }},
      {"A `k` of 0 | `syrk3mEx`", "herk3mEx: C is scaled",
       [](Theirs theirs, Ours ours) {
         return is_a(ours, "rk3mEx") && ours.argument("k") == "0" && is_unsupported(theirs);
       }},
      {"A `k` of 0 | Xt", "NVIDIA's Xt does not",
       [](Theirs, Ours ours) { return is_a(ours, "cublasXt") && ours.argument("k") == "0"; }},
  };
  return all;
}

}  // namespace cublas_lazy::test
