#include "src/blas/lt/types.hpp"

#include "loader/base/text.hpp"
#include "src/blas/api/data_types.hpp"
#include "src/blas/api/gemm.hpp"
#include "src/blas/lt/descriptor.hpp"

namespace cublas_lazy::lt {
namespace {

using blas::e4m3;
using blas::e5m2;

bool is_8_bit_float(cudaDataType type) { return type == e4m3 || type == e5m2; }

bool has_16_bits(cudaDataType type) { return type == CUDA_R_16F || type == CUDA_R_16BF; }

/// The type of alpha and beta, if these inputs can be multiplied into this C.
std::optional<cudaDataType> scale_type_for(const Types& types) {
  const std::optional<cudaDataType> scalar = blas::scalar_type_for(types.compute, types.c);
  if (!scalar) return std::nullopt;
  bool is_computed = blas::is_gemm_of(*scalar, types.a, types.c);
  if (is_8_bit_float(types.a)) {
    is_computed = scalar == CUDA_R_32F && (types.a == e4m3 || types.b == e4m3) &&
                  (has_16_bits(types.c) || types.c == CUDA_R_32F);
  }
  if (is_computed) return scalar;
  const bool stays_int8 = scalar == CUDA_R_32I && types.a == CUDA_R_8I && types.c == CUDA_R_8I;
  return stays_int8 ? std::optional(CUDA_R_32F) : std::nullopt;
}

}  // namespace

std::optional<CallError> objection_to(const Types& types) {
  const auto objection = [&](int status, const char* what) {
    const auto number = [](auto type) { return static_cast<int>(type); };
    return CallError{status, what,
                     concat("compute type ", number(types.compute), "; cudaDataType of A ",
                            number(types.a), ", B ", number(types.b), ", C ", number(types.c),
                            ", D ", number(types.d), ", the scale ", number(types.scale))};
  };
  if (types.a != types.b && !(is_8_bit_float(types.a) && is_8_bit_float(types.b)))
    return objection(invalid, "A and B must have one type");
  const bool narrows = is_8_bit_float(types.a) && is_8_bit_float(types.d);
  if (types.d != types.c && !narrows) return objection(invalid, "C and D must have one type");
  const std::optional<cudaDataType> scale = scale_type_for(types);
  if (!scale || (narrows && (!has_16_bits(types.c) || (types.d == e5m2 && types.a == types.b))))
    return objection(unsupported, "this combination of types is not supported");
  if (scale != types.scale) return objection(invalid, "the scale type does not go with the others");
  return std::nullopt;
}

FusedProduct empty_product_of(const Types& types) {
  FusedProduct problem{};
  Product& product = problem.product;
  product.a.type = blas::known_type(types.a);
  product.b.type = blas::known_type(types.b);
  product.c.type = blas::known_type(types.d);
  product.allows_tf32 = blas::permits_tf32(types.compute);
  product.allows_emulation = blas::permits_emulation(types.compute);
  return problem;
}

}  // namespace cublas_lazy::lt
