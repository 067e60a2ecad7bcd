// From the release notes of CUDA 11.0 to 13.4 Update 1, and cuBLAS's patch notes up to 13.6.2.
#include "loader/catalog/known_faults.hpp"

#include <algorithm>

namespace cublas_lazy {
namespace {

using Cards = KnownFault::Cards;

constexpr Cards any_card{{1, 0}, {99, 9}};
constexpr Cards hopper{{9, 0}, {9, 0}};
constexpr Cards blackwell{{10, 0}, {12, 9}};
constexpr Cards cards_10{{10, 0}, {10, 9}};
constexpr Cards cards_12{{12, 0}, {12, 9}};
constexpr Cards cards_10_and_11{{10, 0}, {11, 9}};
constexpr Cards b300_and_rubin{{10, 3}, {10, 7}};

constexpr bool exactly = true;
constexpr bool or_later = false;
constexpr bool steers = true;

constexpr std::array<Version, 5> patches_of_algorithm_66{
    {{12, 8, 5}, {12, 9, 2}, {13, 1, 1}, {13, 2, 2}, {13, 3, 0}}};

// clang-format off
constexpr KnownFault faults[] = {
    {"5807900", "cublasLtMatmul, beside another kernel that uses Tensor Memory",
     {12, 8, 0}, exactly, patches_of_algorithm_66, {cards_10_and_11}, steers},
    {"CUB-9572", "cublasLtMatmul, with a leading dimension of 2 GiB or more",
     {12, 6, 3}, exactly, patches_of_algorithm_66, {{{{9, 0}, {11, 0}}}}, steers},
    {"6580689", "cublasLtMatmul, with a split-K that does not divide k",
     {12, 6, 3}, exactly, {{{13, 8, 0}}}, {{{{9, 0}, {11, 9}}}}},
    {"5452663", "cublasZtrmm from the right, with m = 1",
     {11, 11, 0}, or_later, {{{12, 8, 5}, {12, 9, 2}, {13, 1, 1}, {13, 2, 2}}}, {{{{8, 9}, {8, 9}}, cards_12}}},
    {"CUB-8846", "cublasSsyrkx, with beta = 0",
     {13, 0, 0}, exactly, {{{13, 0, 2}}}, {blackwell}},
    {"CUB-8874", "cublasLtMatmul from int8 to int32, in row or column order",
     {10, 1, 0}, or_later, {{{13, 0, 2}}}, {any_card}},
    {"CUB-10409", "GEMM, with alpha or beta written by the kernel ahead of a dependent launch",
     {13, 1, 0}, exactly, {{{13, 6, 1}}}, {cards_10, cards_12}},
    {"5720478", "emulated complex f64 GEMM and TRSM, with over 2^31 elements in C",
     {13, 1, 0}, or_later, {{{13, 3, 0}}}, {any_card}},
    {"CUB-9529", "Lt's grouped GEMM, with groups whose k is 0",
     {13, 2, 0}, exactly, {{{13, 3, 0}}}, {{{{10, 0}, {11, 0}}}}},
    {"5845724", "cublasLtMatmul, with C broadcast by a leading dimension of 0",
     {10, 1, 0}, or_later, {{{13, 3, 0}}}, {any_card}},
    {"CUB-9577", "cublasLtMatmul in NVFP4, with m no multiple of 64",
     {12, 8, 0}, or_later, {{{13, 3, 0}}}, {{{{10, 3}, {10, 3}}}}},
    {"CUB-9633", "f64 emulation, beside another kernel that uses Tensor Memory",
     {13, 3, 0}, exactly, {}, {blackwell}, false, {13, 4, 0}},
    {"6059292", "cublasLtMatmul to NVFP4, which ignores the scale of D",
     {13, 4, 0}, exactly, {{{13, 4, 1}}}, {cards_10_and_11}},
    {"6681084", "Lt's grouped GEMM of more than two waves, with scalars on the host",
     {13, 4, 0}, exactly, {{{13, 4, 2}, {13, 6, 2}, {13, 8, 0}}}, {hopper}},
    {"CUB-10573", "cublasLtMatmul in NVFP4, with the stages 768xAUTO",
     {13, 5, 1}, or_later, {{{13, 6, 2}, {13, 8, 0}}}, {b300_and_rubin}},
    {"CUB-10445", "a transposed GEMV of over 3,145,680 results, with beta not 0",
     {13, 6, 0}, exactly, {{{13, 6, 1}}}, {{{{12, 0}, {12, 1}}}}},
    {"6155165", "cublasXt's SPMM, with m over 46,340",
     {10, 1, 0}, or_later, {{{13, 6, 0}}}, {any_card}},
    {"CUB-10066", "cublasLtMatmul in int8, with an epilogue and int32 scalars",
     {12, 8, 0}, or_later, {{{13, 6, 0}}}, {cards_10}},
    {"6207926", "emulated cublasZgemv, conjugated and with incy over 1",
     {13, 1, 0}, or_later, {{{13, 7, 0}}}, {any_card}},
    {"6798616", "Lt's grouped GEMM",
     {13, 7, 0}, exactly, {}, {blackwell}},
    {"5104822", "cublasLtMatmul with a bias, where m or n is 1",
     {10, 1, 0}, or_later, {{{12, 8, 4}}}, {any_card}},
    {"4910924", "Lt's bias gradients, in row order",
     {11, 6, 1}, or_later, {{{12, 8, 0}}}, {any_card}},
    {"4751576", "cublasLtMatmul to int8, with split-K",
     {10, 1, 0}, or_later, {{{12, 6, 3}}}, {any_card}},
    {"4640468", "cublasLtMatmul on two kinds of fp8, in row order",
     {11, 11, 0}, or_later, {{{12, 6, 0}}}, {{{{8, 9}, {9, 0}}}}},
    {"", "cublasLtMatmul in fp8 with GELU, in place and with beta = 1",
     {12, 2, 5}, exactly, {{{12, 3, 4}}}, {{{{8, 9}, {9, 0}}}}},
    {"", "a batched cublasLtMatmul with an activation, and a bias for each member",
     {12, 2, 0}, exactly, {}, {hopper}, false, {12, 2, 5}},
    {"", "levels 2 and 3, with an alpha of 0 on the device",
     {12, 3, 4}, exactly, {}, {any_card}, false, {12, 4, 5}},
    {"", "Lt's bias gradients, with a reduction scheme",
     {11, 6, 1}, or_later, {{{12, 0, 0}}}, {{{{8, 0}, {9, 0}}}}},
    {"", "cublasLtMatmul, which can ignore the bias where m or n is 1",
     {10, 1, 0}, or_later, {{{12, 0, 0}}}, {any_card}},
    {"", "GEMV, with m or n near 2^20",
     {10, 1, 0}, or_later, {{{11, 5, 2}}}, {any_card}},
    {"", "cublasLtMatmul on integer tensor cores, with a padded C",
     {10, 1, 0}, or_later, {{{11, 2, 1}}}, {{{{7, 5}, {8, 9}}}}},
};
// clang-format on

bool concerns_any(const KnownFault& fault, const std::vector<Version>& capabilities) {
  return std::any_of(capabilities.begin(), capabilities.end(),
                     [&](const Version& capability) { return fault.concerns(capability); });
}

}  // namespace

bool KnownFault::concerns(const Version& capability) const {
  return std::any_of(cards.begin(), cards.end(), [&](const Cards& range) {
    return range.least.major != 0 && range.least <= capability && capability <= range.greatest;
  });
}

bool KnownFault::is_in(const Version& cublas) const {
  const Version last_fix = std::max(*std::max_element(fixes.begin(), fixes.end()), unlisted_from);
  if (cublas < first || (last_fix.major != 0 && cublas >= last_fix)) return false;
  return std::none_of(fixes.begin(), fixes.end(), [&](const Version& fix) {
    return fix.truncated(2) == cublas.truncated(2) && fix <= cublas;
  });
}

std::optional<Version> KnownFault::fix_for(const Version& cublas) const {
  for (const Version& fix : fixes) {
    if (fix > cublas) return fix;
  }
  return std::nullopt;
}

std::vector<const KnownFault*> known_faults(const Version& cublas,
                                            const std::vector<Version>& capabilities) {
  std::vector<const KnownFault*> found;
  for (const KnownFault& fault : faults) {
    if (fault.is_in(cublas) && concerns_any(fault, capabilities)) found.push_back(&fault);
  }
  return found;
}

Patching patching_of(const Version& cublas, const std::vector<Version>& capabilities) {
  Patching patching = Patching::unconcerned;
  for (const KnownFault& fault : faults) {
    if (!fault.steers_choice || cublas < fault.first || !concerns_any(fault, capabilities))
      continue;
    if (fault.is_in(cublas)) return Patching::unpatched;
    patching = Patching::patched;
  }
  return patching;
}

}  // namespace cublas_lazy
