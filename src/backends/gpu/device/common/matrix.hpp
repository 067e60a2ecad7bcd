// Finds the elements of a Matrix, in any storage.
#pragma once

#include "src/backends/gpu/device/common/operands.hpp"

namespace cublas_lazy::builtin {

template <class Element>
DEVICE Element* address_of(const Matrix& matrix, Index batch, Index row, Index column = 0) {
  Element* member = static_cast<Element*>(matrix.data) + batch * matrix.batch_step;
  if (matrix.is_pointer_array) {
    member = ptx::in_global_memory(static_cast<Element**>(matrix.data))[batch];
    ptx::compiler_fence();
  }
  return ptx::in_global_memory(member) + place_of(matrix, row, column);
}

template <class Number>
DEVICE Number diagonal_element(const Matrix& matrix, Index batch, Index row) {
  return meant_by(matrix, *address_of<Number>(matrix, batch, row, row), true);
}

DEVICE void prefetch(const Scalar& scalar) {
  if (scalar.on_device != nullptr && thread_index() == 0) ptx::prefetch_to_l2(scalar.on_device);
}

/// The first that this block will read of a vector. Only the first blocks start early enough to
/// gain.
template <class Element>
DEVICE void prefetch_chunks(const Matrix& vector) {
  constexpr Index early_blocks = 512;
  constexpr Index in_a_block = chunk_bytes / sizeof(Element) * vector_threads * chunks_in_flight;
  const Index own =
      ptx::block_index() * in_a_block + thread_index() * (in_a_block / vector_threads);
  if (ptx::block_index() < early_blocks && vector.row_step == 1 && own < vector.rows)
    ptx::prefetch_to_l2(static_cast<const Element*>(vector.data) + vector.offset + own);
}

/// Walks along a row, `stride` columns at a time.
template <class Element>
class RowCursor {
 public:
  DEVICE RowCursor(const Matrix& matrix, Index batch, Index row, Index column, int stride)
      : place_(address_of<Element>(matrix, batch, row, column)),
        step_(stride * (matrix.column_step + matrix.column_growth * column) +
              Index{matrix.column_growth} * (stride * (stride - 1) / 2)),
        growth_(matrix.column_growth * stride * stride) {}

  DEVICE Element* next() {
    Element* place = place_;
    place_ += step_;
    step_ += growth_;
    return place;
  }

 private:
  Element* place_;
  Index step_;
  int growth_;
};

/// Whether they are complex, and known to be aligned so that one instruction moves both parts.
template <class Number, class... Matrices>
DEVICE bool have_whole_elements(const Matrices&... matrices) {
  return Parts<Number>::count == 2 &&
         ((!matrices.is_pointer_array && is_aligned<sizeof(Number)>(matrices.data, 0)) && ...);
}

/// A few evenly spaced elements of one row, of which some may not be stored or lie past an edge.
template <class Number, int length, bool has_whole_elements = false>
class Strip {
 public:
  DEVICE Strip(const Matrix& matrix, Index batch, Index row, Index column, int stride)
      : cursor_(matrix, batch, row, column, stride), stride_(stride) {
    const int span = length * stride;
    const auto relative = [&](Index other) {
      return static_cast<int>(maximum<Index>(minimum<Index>(other - column, span), -1));
    };
    const Range stored = stored_columns(matrix, row);
    first_ = relative(stored.first);
    end_ = row < matrix.rows ? relative(stored.end) : 0;
    diagonal_ = relative(row);
  }

  DEVICE bool is_empty() const { return end_ <= maximum(first_, 0); }
  DEVICE bool stores(int index) const {
    return index * stride_ >= first_ && index * stride_ < end_;
  }
  DEVICE bool is_on_diagonal(int index) const { return index * stride_ == diagonal_; }

  /// Gives 0 for what is not stored.
  DEVICE void fetch(Number (&values)[length]) const {
    RowCursor<Number> cursor = cursor_;
#pragma unroll
    for (int i = 0; i < length; ++i) {
      const Number* place = cursor.next();
      values[i] = Number{};
      if (stores(i)) values[i] = load_element<has_whole_elements>(place);
    }
  }

  /// Gives what the elements stand for.
  DEVICE void load(const Matrix& matrix, Number (&values)[length]) const {
    fetch(values);
#pragma unroll
    for (int i = 0; i < length; ++i)
      values[i] = meant_by(matrix, values[i], is_on_diagonal(i) && stores(i));
  }

  DEVICE void store(const Number (&values)[length]) const {
    RowCursor<Number> cursor = cursor_;
#pragma unroll
    for (int i = 0; i < length; ++i) {
      Number* place = cursor.next();
      if constexpr (has_whole_elements) {
        if (stores(i)) store_whole(place, Aligned<Number, 1>{{values[i]}});
      } else {
        if (stores(i)) store_whole(place, values[i]);
      }
    }
  }

 private:
  RowCursor<Number> cursor_;
  int stride_;
  int first_;
  int end_;
  int diagonal_;
};

}  // namespace cublas_lazy::builtin
