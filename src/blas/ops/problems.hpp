// The routines beside GEMM, reduced to three kinds of problem. Kernels take these as they are, so
// this header includes nothing.
#pragma once

namespace cublas_lazy {

using Index = long long;

/// An alpha or a beta. A host value is copied, since the call returns before the work is done.
struct Scalar {
  const void* on_device;  ///< Null if `value` holds it.
  alignas(8) unsigned char value[16];
};

/// Element (i, j) lies at data[i * row_step + j * column_step]. A vector has one column.
struct View {
  void* data;
  Index row_step;
  Index column_step;
  bool is_conjugated;
};

/// out = alpha * a + beta * b, for each element.
struct Combination {
  enum Kind : int {
    sum,         ///< A term whose scalar is 0 is not read.
    add_to,      ///< Without beta; b is `out`, and stays as it is if alpha is 0.
    scale,       ///< Without b, and whatever alpha is.
    scale_real,  ///< The same with a real alpha for complex elements.
    copy,
  };
  Kind kind;
  Index rows;
  Index columns;
  Scalar alpha;
  View a;
  Scalar beta;
  View b;
  View out;
};

/// y = alpha * a * x + beta * y, where `a` is already transposed as asked.
struct Gemv {
  Index rows;
  Index columns;
  Scalar alpha;
  View a;
  View x;
  Scalar beta;
  View y;
};

struct Reduction {
  enum Kind : int { dot, norm, sum_of_magnitudes, greatest, least };
  Kind kind;
  Index count;
  View x;
  View y;
  void* result;
  bool has_wide_index;
};

}  // namespace cublas_lazy
