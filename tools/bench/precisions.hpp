// The types that a GEMM can have, and how far its results may lie from the truth.
#pragma once

#include <ostream>
#include <random>

#include "tools/bench/encoding.hpp"

namespace cublas_lazy::bench {

/// A result is right if it is within (sum * (k + 4) + input) * S + output * |reference|, where S is
/// the sum of the magnitudes of its terms. These are two units of roundoff, as tensor cores
/// truncate.
struct Precision {
  const char* name;
  Types types;
  double sum;
  double input;
  double output;
};

inline void PrintTo(const Precision& precision, std::ostream* out) { *out << precision.name; }

constexpr double single = 0x1p-23, twice = 0x1p-52, half = 0x1p-10, brain = 0x1p-7;
constexpr cublasComputeType_t f32_sums = CUBLAS_COMPUTE_32F;

inline const Precision precisions[] = {
    {"f32", {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, f32_sums}, single, 0, 0},
    {"tf32",
     {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32},
     single,
     2 * half,
     0},
    {"f64", {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F}, twice, 0, 0},
    {"c32", {CUDA_C_32F, CUDA_C_32F, CUDA_C_32F, f32_sums}, 2 * single, 0, 0},
    {"complex_tf32",
     {CUDA_C_32F, CUDA_C_32F, CUDA_C_32F, CUBLAS_COMPUTE_32F_FAST_TF32},
     2 * single,
     2 * half,
     0},
    {"c64", {CUDA_C_64F, CUDA_C_64F, CUDA_C_64F, CUBLAS_COMPUTE_64F}, 2 * twice, 0, 0},
    {"f16", {CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, f32_sums}, single, 0, half},
    {"f16_alone", {CUDA_R_16F, CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F}, single, 0, half},
    {"f16_to_f32", {CUDA_R_16F, CUDA_R_32F, CUDA_R_32F, f32_sums}, single, 0, 0},
    {"bf16", {CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F, f32_sums}, single, 0, brain},
    {"bf16_to_f32", {CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F, f32_sums}, single, 0, 0},
    {"int8", {CUDA_R_8I, CUDA_R_32I, CUDA_R_32I, CUBLAS_COMPUTE_32I}, 0, 0, 0},
    {"int8_to_f32", {CUDA_R_8I, CUDA_R_32F, CUDA_R_32F, f32_sums}, single, 0, 0},
    {"complex_int8", {CUDA_C_8I, CUDA_C_32F, CUDA_C_32F, f32_sums}, 2 * single, 0, 0}};

inline double magnitude(Number number) { return std::abs(number.real()) + std::abs(number.imag()); }

/// Whole up to `greatest_whole` where the inputs are bytes, and else between -1 and 1.
inline Number random_number(std::mt19937& random, const Types& types, int greatest_whole) {
  const auto part = [&]() -> double {
    if (is_int8(types.input))
      return std::uniform_int_distribution(-greatest_whole, greatest_whole)(random);
    return std::uniform_real_distribution<double>(-1, 1)(random);
  };
  return {part(), is_complex(types.input) ? part() : 0};
}

}  // namespace cublas_lazy::bench
