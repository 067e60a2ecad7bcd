#include "src/blas/algorithms/tiled.hpp"

#include <algorithm>
#include <vector>

#include "src/blas/algorithms/multiply.hpp"
#include "src/blas/algorithms/solve.hpp"
#include "src/blas/ops/host_numbers.hpp"
#include "src/blas/ops/views.hpp"

namespace cublas_lazy::blas {
namespace {

std::vector<Range> tiles_along(Index size, Index side, bool is_backward) {
  std::vector<Range> tiles;
  for (Index first = 0; first < size; first += side)
    tiles.push_back({first, std::min(first + side, size)});
  if (is_backward) std::reverse(tiles.begin(), tiles.end());
  return tiles;
}

bool lies_by_rows(const Matrix& matrix) { return matrix.row_step != 1 || matrix.row_growth != 0; }

enum class Direction { to_tile, from_tile };

/// Moves what is stored, between two matrices of one structure that lie the same way round.
void transfer(Matrix from, Matrix to, Direction direction) {
  const bool is_to_tile = direction == Direction::to_tile;
  if (lies_by_rows(from) || lies_by_rows(to)) {
    from = transposed(from);
    to = transposed(to);
  }
  const Index size = size_of(from.type);
  const auto bytes = [size](Index elements) { return static_cast<size_t>(elements * size); };
  const auto move = [&](const Matrix& source, const Matrix& target, Range rows, Range columns) {
    const auto start = [&](const Matrix& matrix) {
      return static_cast<char*>(matrix.data) + place_of(matrix, rows.first, columns.first) * size;
    };
    backend().copy({start(target), bytes(target.column_step), start(source),
                    bytes(source.column_step), bytes(rows.end - rows.first),
                    static_cast<size_t>(columns.end - columns.first), cudaMemcpyDefault},
                   nullptr, true);
  };
  const auto move_whole = [&](const Matrix& source, const Matrix& target) {
    move(source, target, {0, from.rows}, {0, from.columns});
  };
  if (is_general(from) && is_general(to)) return move_whole(from, to);

  // The caller's side takes a copy for each column, which costs little if it stays on the host.
  std::vector<char> room(bytes(from.rows * from.columns));
  const Matrix staged = dense(room.data(), from.type, from.rows, from.columns, from.rows);
  if (!is_to_tile) move_whole(from, staged);
  for (Index column = 0; column < from.columns; ++column) {
    move(is_to_tile ? from : staged, is_to_tile ? staged : to,
         stored_columns(transposed(from), column), {column, column + 1});
  }
  if (is_to_tile) move_whole(staged, to);
}

/// Room on the device for one tile of a matrix.
class TileBuffer {
 public:
  TileBuffer(const Matrix& matrix, Index side) {
    const auto extent = [side](Index size) { return std::clamp<Index>(size, 1, side); };
    const Index bytes = extent(matrix.rows) * extent(matrix.columns) * size_of(matrix.type);
    memory_ = backend().allocate(static_cast<size_t>(bytes));
  }

  ~TileBuffer() {
    try {
      backend().release(memory_);
    } catch (...) {  // NOLINT(bugprone-empty-catch): the work that failed is what gets reported.
    }
  }

  TileBuffer(const TileBuffer&) = delete;
  TileBuffer& operator=(const TileBuffer&) = delete;

  /// The same block in full storage here, with no values yet.
  Matrix place_for(Matrix block) const {
    const bool is_by_rows = lies_by_rows(block);
    block.data = memory_;
    block.offset = 0;
    block.row_growth = block.column_growth = 0;
    block.row_step = is_by_rows ? block.columns : 1;
    block.column_step = is_by_rows ? 1 : block.rows;
    return block;
  }

  Matrix load(const Matrix& block) const {
    const Matrix tile = place_for(block);
    transfer(block, tile, Direction::to_tile);
    return tile;
  }

 private:
  void* memory_;
};

struct TileBuffers {
  TileBuffer a;
  TileBuffer b;
  TileBuffer c;
};

void multiply_tile(const Product& problem, Range rows, Range columns, Index side,
                   const TileBuffers& buffers) {
  const Matrix out = block_of(problem.c, rows, columns);
  if (stores_nothing(out)) return;
  const Index depth = is_known_to_be(problem.alpha, 0) ? 0 : problem.a.columns;
  Product part = problem;
  part.c = is_known_to_be(problem.beta, 0) ? buffers.c.place_for(out) : buffers.c.load(out);
  for (const Range along : tiles_along(depth, side, false)) {
    const Matrix of_a = block_of(problem.a, rows, along);
    if (stores_nothing(of_a)) continue;
    part.a = buffers.a.load(of_a);
    part.b = buffers.b.load(block_of(problem.b, along, columns));
    multiply(part, {});
    part.beta = constant(out.type, 1);
  }
  if (depth == 0) scale(part.beta, part.c, 1, {});
  transfer(part.c, out, Direction::from_tile);
}

}  // namespace

void multiply_by_tiles(const Product& problem, const Tiling& tiling) {
  const Index side = tiling.side;
  backend().run_on_device(tiling.device, [&] {
    const TileBuffers buffers{{problem.a, side}, {problem.b, side}, {problem.c, side}};
    for (const Range columns : tiles_along(problem.c.columns, side, false)) {
      // In this order no row of b is overwritten before its last use.
      for (const Range rows : tiles_along(problem.c.rows, side, is_lower(problem.a)))
        multiply_tile(problem, rows, columns, side, buffers);
    }
  });
}

void solve_by_tiles(const Solve& problem, const Tiling& tiling) {
  const Matrix& a = problem.a;
  const Matrix& b = problem.b;
  const Index side = tiling.side;
  backend().run_on_device(tiling.device, [&] {
    const TileBuffers buffers{{a, side}, {b, side}, {b, side}};
    const std::vector<Range> steps = tiles_along(a.rows, side, !is_lower(a));
    for (const Range columns : tiles_along(b.columns, side, false)) {
      for (auto rows = steps.begin(); rows != steps.end(); ++rows) {
        const Matrix out = block_of(b, *rows, columns);
        const Matrix tile = buffers.c.load(out);
        for (auto solved = steps.begin(); solved != rows; ++solved) {
          multiply({constant(b.type, -1), buffers.a.load(block_of(a, *rows, *solved)),
                    buffers.b.load(block_of(b, *solved, columns)),
                    solved == steps.begin() ? problem.alpha : constant(b.type, 1), tile},
                   {});
        }
        const Matrix diagonal = buffers.a.load(block_of(a, *rows, *rows));
        solve(Solve{problem.alpha, diagonal, tile, 1, rows != steps.begin()}, {});
        transfer(tile, out, Direction::from_tile);
      }
    }
  });
}

}  // namespace cublas_lazy::blas
