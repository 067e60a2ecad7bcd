// Scalars and matrices, which carry their type, structure and storage. Kernels take these as they
// are, so this header includes nothing.
#pragma once

#ifdef __CUDA__
#define CUBLAS_LAZY_SHARED __attribute__((host, device, always_inline)) inline
#else
#define CUBLAS_LAZY_SHARED inline
#endif

namespace cublas_lazy {

using Index = long long;

template <class To, class From>
CUBLAS_LAZY_SHARED To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof(To));
  return to;
}

enum class Type : unsigned char { f32, f64, c32, c64, f16, bf16, i8, ci8, i32, u8, e4m3, e5m2 };

CUBLAS_LAZY_SHARED bool is_complex(Type type) {
  return type == Type::c32 || type == Type::c64 || type == Type::ci8;
}

CUBLAS_LAZY_SHARED bool is_fp8(Type type) { return type == Type::e4m3 || type == Type::e5m2; }

CUBLAS_LAZY_SHARED Index size_of(Type type) {
  if (type == Type::i8 || type == Type::u8 || is_fp8(type)) return 1;
  if (type == Type::f16 || type == Type::bf16 || type == Type::ci8) return 2;
  return type == Type::c64 ? 16 : type == Type::f64 || type == Type::c32 ? 8 : 4;
}

/// Such as an alpha. A host value is copied, since the call returns before the work is done.
struct Scalar {
  const void* on_device;  ///< Null if `value` holds it.
  alignas(8) unsigned char value[16];
  Type type;  ///< It may be real where the elements are complex.
  bool is_conjugated;
};

/// What the diagonal is taken for, whatever lies there.
enum class Diagonal : unsigned char { stored, real, unit };

/// Whether what is not stored mirrors what is. Otherwise it is 0.
enum class Symmetry : unsigned char { none, symmetric, hermitian };

constexpr Index all_diagonals = Index{1} << 60;

/// A batch of matrices in full, band or packed storage. A vector is a matrix of one column.
struct Matrix {
  void* data = nullptr;  ///< The first matrix, or an array of pointers.
  Type type = Type::f32;
  Index rows = 0;
  Index columns = 0;

  // These count elements.
  Index row_step = 0;
  Index column_step = 0;
  Index batch_step = 0;
  Index offset = 0;

  /// How many diagonals are stored on either side of the main one: 0 on one side of a triangle.
  /// The others are never read or written.
  Index below = all_diagonals;
  Index above = all_diagonals;

  /// In packed storage each step is longer than the one before by this much, 1 or -1.
  int row_growth = 0;
  int column_growth = 0;

  Diagonal diagonal = Diagonal::stored;
  Symmetry symmetry = Symmetry::none;
  bool is_conjugated = false;
  bool is_pointer_array = false;
};

/// Where an element lies, counted from `data` or from a pointer of the array.
CUBLAS_LAZY_SHARED Index place_of(const Matrix& matrix, Index row, Index column) {
  Index place = matrix.offset + row * matrix.row_step + column * matrix.column_step;
  if (matrix.row_growth != 0) place += matrix.row_growth * (row * (row - 1) >> 1);
  if (matrix.column_growth != 0) place += matrix.column_growth * (column * (column - 1) >> 1);
  return place;
}

CUBLAS_LAZY_SHARED bool is_stored(const Matrix& matrix, Index row, Index column) {
  return row - column <= matrix.below && column - row <= matrix.above;
}

/// Of rows or columns. It is empty if `end` is not past `first`.
struct Range {
  Index first;
  Index end;
};

CUBLAS_LAZY_SHARED Range stored_columns(const Matrix& matrix, Index row) {
  const Index first = row - matrix.below;
  const Index end = row + matrix.above + 1;
  return {first > 0 ? first : 0, end < matrix.columns ? end : matrix.columns};
}

}  // namespace cublas_lazy
