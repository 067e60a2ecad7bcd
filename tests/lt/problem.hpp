// An Lt product with all its operands, on the host. The inputs are small multiples of a half, so
// their sums are exact in any order and precision, and only the epilogue rounds.
#pragma once

#include <cublasLt.h>

#include <array>
#include <random>
#include <string>

#include "src/blas/lt/attributes.hpp"
#include "src/blas/lt/types.hpp"
#include "tools/bench/encoding.hpp"

namespace cublas_lazy::test {

using bench::e4m3;
using bench::e5m2;
using bench::Number;

struct LtTypes : lt::Types {
  const char* name;
};

const std::vector<LtTypes>& all_lt_types();
const LtTypes& lt_types(const std::string& name);

/// The type of ReLU's mask, whose values are its bits.
constexpr auto bits = static_cast<cudaDataType>(31);

/// A batch of matrices, or of vectors, with all its padding.
struct Operand {
  size_t place(int batch, int row, int column = 0) const;
  Number at(int batch, int row, int column = 0) const { return values[place(batch, row, column)]; }
  Number operated(int operation, int batch, int row, int column) const;
  /// 1 where it is absent.
  double factor(int batch, int index) const;

  cudaDataType type = CUDA_R_32F;
  int rows = 0;
  int columns = 0;
  bool is_by_rows = false;
  int64_t leading_dimension = 0;
  int64_t stride = 0;
  int offset = 0;
  std::vector<Number> values;  ///< Empty for an operand that is absent.
};

enum Role {
  a,
  b,
  c,
  d,
  bias,
  aux,
  alpha,
  beta,
  a_scale,
  b_scale,
  c_scale,
  d_scale,
  aux_scale,
  d_amax,
  aux_amax,
  roles
};

struct Problem {
  /// A plain, aligned one that every Lt computes: A transposed, C apart from D.
  Problem(const LtTypes& types, int m, int n, int k, uint32_t epilogue = 1);

  /// With any layout, epilogue and mode that our Lt takes, and sizes up to `side`.
  Problem(const LtTypes& types, int side, std::mt19937& random);

  bool has(uint32_t any_of) const { return (epilogue & any_of) != 0; }
  std::string describe() const;

  LtTypes types;
  int m;
  int n;
  int k;
  int batch_count = 1;
  uint32_t epilogue = 1;
  cublasOperation_t transa = CUBLAS_OP_T;
  cublasOperation_t transb = CUBLAS_OP_N;
  lt::PointerMode pointer_mode = lt::PointerMode::host;
  bool uses_pointer_arrays = false;
  bool is_in_place = false;
  bool has_outer_scales = false;
  bool accumulates_fast = false;
  std::array<Operand, roles> operands;
};

}  // namespace cublas_lazy::test
