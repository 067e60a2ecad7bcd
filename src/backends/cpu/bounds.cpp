#include "src/backends/cpu/bounds.hpp"

#include <algorithm>
#include <cmath>

#include "src/backends/cpu/heap.hpp"
#include "src/blas/ops/views.hpp"
#include "src/core/errors.hpp"

namespace cublas_lazy::cpu {
namespace {

bool is_addressable(const Matrix& matrix, Index batch_count) {
  const auto span = [](Index count, Index step) {
    return std::fabs(static_cast<double>(count - 1) * static_cast<double>(step));
  };
  return span(matrix.rows, matrix.row_step) + span(matrix.columns, matrix.column_step) +
             span(batch_count, matrix.batch_step) <
         0x1p58;
}

/// The places of the stored elements. The extremes are among those of the first and last rows.
Range places_of(const Matrix& matrix) {
  Range places{INT64_MAX, INT64_MIN};
  for (const Index row : {std::max<Index>(-matrix.above, 0),
                          std::min(matrix.rows, matrix.columns + matrix.below) - 1}) {
    const Range columns = stored_columns(matrix, row);
    for (const Index column : {columns.first, columns.end - 1}) {
      const Index place = place_of(matrix, row, column);
      places = {std::min(places.first, place), std::max(places.end, place + 1)};
    }
  }
  return places;
}

bool holds(const void* start, Range places, Index element_bytes) {
  if (start == nullptr) return false;
  const std::optional<Block> block = block_at(start);
  return (!block || block->kind == MemoryKind::registered ||
          places.first * element_bytes >= block->start - static_cast<const char*>(start)) &&
         stays_in_block(start, 0, static_cast<size_t>(places.end * element_bytes), 1);
}

bool is_in_bounds(const Matrix& operand, Index batch_count) {
  if (!is_addressable(operand, batch_count)) return false;
  const Index size = blas::size_of(operand.type);
  const Range places = places_of(operand);
  if (operand.is_pointer_array) {
    const auto* members = static_cast<const void* const*>(operand.data);
    return holds(operand.data, {0, batch_count}, sizeof(void*)) &&
           std::all_of(members, members + batch_count,
                       [&](const void* member) { return holds(member, places, size); });
  }
  // A negative step puts the last matrix first.
  const Index to_last = operand.batch_step * (batch_count - 1);
  return holds(
      operand.data,
      {places.first + std::min<Index>(to_last, 0), places.end + std::max<Index>(to_last, 0)}, size);
}

}  // namespace

void check_bounds(const char* name, const Matrix& operand, Index batch_count) {
  if (blas::stores_nothing(operand) || is_in_bounds(operand, batch_count)) return;
  reject(CUBLAS_STATUS_INVALID_VALUE, "an operand is null or runs past the end of its allocation",
         name);
}

}  // namespace cublas_lazy::cpu
