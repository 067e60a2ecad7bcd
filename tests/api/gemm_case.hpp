// A seeded random GEMM of small whole numbers. Its result is exact in every type, so it is compared
// bit for bit, padding included.
#pragma once

#include <cublas_v2.h>

#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "tools/bench/encoding.hpp"

namespace cublas_lazy::test {

using namespace bench;

struct RandomMatrices {
  cublasOperation_t op = CUBLAS_OP_N;
  int leading_dimension = 0;
  long long stride = 0;
  std::vector<Number> values;

  Number& at(int batch, int row, int column);
};

struct GemmCase {
  /// Our own backends are held to more than NVIDIA's kernels manage. Some of those read A and B
  /// even when alpha is 0, and those for int8 support only some transposes.
  GemmCase(const Types& types, unsigned seed, bool is_batched, bool is_for_ours);

  std::string describe() const;

  int m, n, k, batch_count;
  Number alpha, beta;
  RandomMatrices a, b, c;
  std::vector<Number> expected;
};

}  // namespace cublas_lazy::test
