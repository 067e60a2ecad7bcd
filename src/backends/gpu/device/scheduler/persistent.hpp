// A persistent grid: one wave of clusters, each of which takes tile after tile.
#pragma once

#include "src/backends/gpu/device/ptx/mbarrier.hpp"
#include "src/backends/gpu/device/scheduler/tile.hpp"

namespace cublas_lazy::builtin {

template <class Config, class Visit>
DEVICE void for_each_tile_of_block(const GemmArguments& arguments, Visit visit) {
  constexpr int cluster_size = Config::cluster_size;
  const unsigned tiles = arguments.tiles_down * arguments.tiles_across;
  const unsigned step = static_cast<unsigned>(ptx::block_count()) / cluster_size;
#pragma unroll 1
  for (unsigned job = static_cast<unsigned>(ptx::block_index()) / cluster_size;
       job < tiles * arguments.splits * arguments.batch_count; job += step) {
    Tile tile = tile_at<Config::tile_m, Config::tile_n * cluster_size>(
        arguments, job % tiles, job / tiles % arguments.splits, job / tiles / arguments.splits);
    if constexpr (cluster_size > 1) {
      tile.column += Index{ptx::rank_in_cluster()} * Config::tile_n;
      tile.columns -= ptx::rank_in_cluster() * Config::tile_n;
    }
    visit(tile);
  }
}

}  // namespace cublas_lazy::builtin
