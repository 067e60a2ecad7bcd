// Which tile of C a block computes, and over which range of k.
#pragma once

#include "src/backends/gpu/device/common/vector.hpp"

namespace cublas_lazy::builtin {

/// Cut off at the matrix's edges.
struct Tile {
  Index batch;
  Index batch_of_c;  ///< With split-K, each split has a C of its own.
  Index row;
  Index column;
  Index first_k;
  Index depth;
  int rows;
  int columns;
};

DEVICE bool is_written(const GemmArguments& arguments, Index row, Index column) {
  return arguments.written != (row > column ? Written::upper : Written::lower) || row == column;
}

DEVICE bool meets_diagonal(const Tile& tile) {
  return tile.row < tile.column + tile.columns && tile.column < tile.row + tile.rows;
}

/// Whether it lies wholly in the other triangle.
DEVICE bool is_skipped(const GemmArguments& arguments, const Tile& tile) {
  return !meets_diagonal(tile) && !is_written(arguments, tile.row, tile.column);
}

/// A tile's number down and across.
struct TilePlace {
  unsigned down;
  unsigned across;
};

/// Every other band runs backwards, so that it starts with the columns that are still in L2.
DEVICE TilePlace place_in_bands(const GemmArguments& arguments, unsigned number) {
  const TileOrder& order = arguments.order;
  const auto [band, in_band] = order.in_band.divide(number);
  const auto [across, down] = band == order.last_band ? order.last_band_height.divide(in_band)
                                                      : order.band_height.divide(in_band);
  return {band * order.band_height.value + down,
          band % 2 == 0 ? across : arguments.tiles_across.value - 1 - across};
}

/// Counts only a triangle's own square tiles. A band is then a long column and a short one.
DEVICE TilePlace place_in_triangle(const GemmArguments& arguments, unsigned number) {
  const auto [band, in_band] = arguments.order.in_band.divide(number);
  const unsigned side = arguments.tiles_down.value;
  const bool is_in_long = band + in_band < side;
  const unsigned down = is_in_long ? band + in_band : in_band - 1;
  const unsigned across = is_in_long ? band : side - 1 - band;
  return arguments.written == Written::lower ? TilePlace{down, across} : TilePlace{across, down};
}

DEVICE Tile tile_at(const GemmArguments& arguments, int rows, int columns, TilePlace place,
                    unsigned split, unsigned batch_in_grid) {
  const Index row = Index{place.down} * rows;
  const Index column = Index{place.across} * columns;
  const Index batch = arguments.first_batch + batch_in_grid;
  const Index first_k = split * arguments.split_depth;
  return {batch,
          batch * arguments.splits.value + split,
          row,
          column,
          first_k,
          minimum(arguments.split_depth, arguments.k - first_k),
          static_cast<int>(minimum<Index>(rows, arguments.m - row)),
          static_cast<int>(minimum<Index>(columns, arguments.n - column))};
}

/// For a grid with one block for each tile.
DEVICE Tile tile_of_block(const GemmArguments& arguments, int rows, int columns,
                          bool counts_only_triangle = false) {
  const auto block = static_cast<unsigned>(ptx::block_index());
  const TilePlace place =
      counts_only_triangle ? place_in_triangle(arguments, block) : place_in_bands(arguments, block);
  return tile_at(arguments, rows, columns, place, ptx::block_y(), ptx::block_z());
}

}  // namespace cublas_lazy::builtin
