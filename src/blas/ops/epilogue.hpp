// What an Lt product does with each element between its sum and its store. Kernels take these as
// they are.
#pragma once

#include "src/blas/ops/problems.hpp"

namespace cublas_lazy {

/// A gradient multiplies by the function's derivative at the input that `aux` remembers.
enum class Activation : unsigned char { none, relu, gelu, relu_gradient, gelu_gradient };

/// An operand beside D. For a matrix, `step` is its leading dimension. For a vector it is 1, and
/// for one number that serves the whole of D it is 0.
struct SideOperand {
  void* data;
  Index step;
  Index batch_step;
};

/// D = d_scale * activation(alpha * a_scale * b_scale * A * B + beta * c_scale * C + bias).
///
/// D is the `c` of the Product, and C and `alphas` are pointer arrays if D is. A factor that is
/// null is 1.
struct Epilogue {
  Activation activation;
  bool has_bias;
  bool has_bias_gradient;  ///< `bias` then gets the sum of each row of D, before it is rounded.
  /// For ReLU a mask, whose steps count bits. For GELU its input, times `aux_scale`.
  bool has_aux;
  Type c_type;
  Type bias_type;
  Type aux_type;

  SideOperand c;  ///< Null if it is D.
  SideOperand bias;
  SideOperand aux;

  // Further factors of alpha and beta, one for each row.
  SideOperand alphas;
  SideOperand betas;

  // These are all f32. Those of A are for D's rows, and those of B for its columns.
  SideOperand a_scale;
  SideOperand b_scale;
  const float* c_scale;
  const float* d_scale;
  const float* aux_scale;

  // The greatest magnitudes, before their scales.
  float* d_amax;
  float* aux_amax;
};

struct FusedProduct {
  Product product;
  Epilogue epilogue{};
  /// Whether sums of fp8 may stay in the tensor cores, which keep fewer bits than f32.
  bool allows_fast_accumulation = false;
  int multiprocessors = 0;          ///< How many to plan for; 0 for all.
  bool promotes_bf16_sums = false;  ///< Out of the tensor cores, which truncate them.
};

CUBLAS_LAZY_SHARED bool is_gradient(Activation activation) {
  return activation == Activation::relu_gradient || activation == Activation::gelu_gradient;
}

CUBLAS_LAZY_SHARED bool uses_mask(Activation activation) {
  return activation == Activation::relu || activation == Activation::relu_gradient;
}

/// ReLU's bit in its mask. As in cuBLAS, it is set for NaN and for both zeros.
template <class Real>
CUBLAS_LAZY_SHARED bool passes_relu(Real input) {
  return !(input < 0);
}

/// 1 / (1 + exp(-x)). Neither the kernels nor the library have a libm to ask.
CUBLAS_LAZY_SHARED double logistic(double x) {
  constexpr double log_2 = 0.6931471805599453;
  if (!(x > -708 && x < 708)) return x > 0 ? 1 : x < 0 ? 0 : x;
  const int twos = static_cast<int>(-x / log_2 + 1024.5) - 1024;
  const double rest = -x - twos * log_2;
  double series = 1;
  for (int term = 13; term > 0; --term) series = 1 + series * rest * (1.0 / term);
  const auto power = bit_cast<double>(static_cast<Index>(twos + 1023) << 52);
  return 1 / (1 + series * power);
}

/// The tanh form of GELU, which cuBLAS computes, is x * logistic(x * (linear + cubic * x²)).
template <class Real, Real (*logistic_of)(Real)>
struct Gelu {
  static constexpr auto linear = static_cast<Real>(1.5957691216057308);
  static constexpr auto cubic = static_cast<Real>(1.5957691216057308 * 0.044715);

  CUBLAS_LAZY_SHARED static Real of(Real x) {
    return x * logistic_of(x * (linear + cubic * x * x));
  }

  CUBLAS_LAZY_SHARED static Real derivative_at(Real x) {
    // Beyond these it is 0 or 1, and x² could overflow.
    x = x > 100 ? 100 : x < -100 ? -100 : x;
    const Real gate = logistic_of(x * (linear + cubic * x * x));
    return gate + x * gate * (1 - gate) * (linear + 3 * cubic * x * x);
  }
};

}  // namespace cublas_lazy
