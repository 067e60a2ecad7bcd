// A persistent grid: one wave of clusters, each of which takes tile after tile.
#pragma once

#include "src/backends/gpu/device/ptx/mbarrier.hpp"
#include "src/backends/gpu/device/scheduler/segments.hpp"

namespace cublas_lazy::builtin {

/// What a block does with a tile's sums.
enum class Role { alone, helper, owner };

struct Job {
  Tile tile;
  Role role;
  unsigned piece;  ///< A helper's own, or an owner's first. The next lies a tail's tiles further.
};

DEVICE int log2_of_cluster(const WarpgroupArguments& arguments) {
  return arguments.pairing != Pairing::none ? 1 : 0;
}

template <class Config>
DEVICE Tile own_half_of(const WarpgroupArguments& arguments, unsigned number) {
  const int lies_across = arguments.pairing == Pairing::shares_a ? 1 : 0;
  const int lies_down = arguments.pairing == Pairing::shares_b ? 1 : 0;
  const auto [layer, in_layer] = arguments.product.order.all.divide(number);
  const auto [batch, split] = arguments.product.splits.divide(layer);
  const bool is_triangle =
      sizeof(RealOf<typename Config::Input>) == 8 && arguments.product.written != Written::all;
  const TilePlace place = is_triangle ? place_in_triangle(arguments.product, in_layer)
                                      : place_in_bands(arguments.product, in_layer);
  Tile tile = tile_at(arguments.product, Config::tile_m << lies_down, Config::tile_n << lies_across,
                      place, split, batch);
  const int row = (ptx::rank_in_cluster() & lies_down) * Config::tile_m;
  const int column = (ptx::rank_in_cluster() & lies_across) * Config::tile_n;
  tile.row += row;
  tile.column += column;
  tile.rows = minimum(tile.rows - row, Config::tile_m);
  tile.columns = minimum(tile.columns - column, Config::tile_n);
  return tile;
}

/// An owner waits only for clusters with lower numbers, which wait for none. So the grid ends even
/// if it does not fit on the device at once.
template <class Config, class Visit>
DEVICE void for_each_job_of_block(const WarpgroupArguments& arguments, Visit visit) {
  const GemmArguments& product = arguments.product;
  const bool may_share = sizeof(RealOf<typename Config::Input>) == 8 || specialisation().is_regular;
  const SharedTail tail = may_share ? arguments.tail : SharedTail{};
  const unsigned clusters = static_cast<unsigned>(ptx::block_count()) >> log2_of_cluster(arguments);
  const unsigned helpers = clusters - tail.tiles;
  const unsigned cluster = static_cast<unsigned>(ptx::block_index()) >> log2_of_cluster(arguments);
  const unsigned unshared =
      product.order.all.value * product.splits.value * product.batch_count - tail.tiles;
  const Role in_tail = cluster < helpers ? Role::helper : Role::owner;
  const unsigned end = unshared + (cluster < helpers ? tail.tiles * tail.pieces : clusters);
  // A triangle's tiles go from the longest to the shortest, and to the clusters back and forth.
  const bool is_uneven =
      has_structured_a<Config>() && product.a_structure.symmetry == Symmetry::none;
  unsigned place_in_wave = cluster;
#pragma unroll 1
  for (unsigned next = cluster; next < end;) {
    const Role role = may_share && next >= unshared ? in_tail : Role::alone;
    const unsigned piece = next - unshared - (role == Role::owner ? helpers : 0);
    unsigned number = role == Role::alone ? next : unshared + piece;
    if (is_uneven && product.a_structure.is_lower) number = unshared - 1 - number;
    int pieces_before = role == Role::owner ? static_cast<int>(tail.pieces) : 0;
#pragma unroll 1
    for (; role == Role::helper && number >= unshared + tail.tiles; number -= tail.tiles)
      ++pieces_before;
    Tile tile = own_half_of<Config>(arguments, number);
    const int taken = pieces_before * tail.piece_depth;
    tile.first_k += taken;
    tile.depth = role == Role::helper ? tail.piece_depth : tile.depth - taken;
    visit(Job{tile, role, piece});
    place_in_wave = clusters - 1 - place_in_wave;
    next += is_uneven ? 2 * place_in_wave + 1 : role == Role::helper ? helpers : clusters;
  }
}

}  // namespace cublas_lazy::builtin
