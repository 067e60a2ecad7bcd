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
  const bool is_triangle = Config::is_f64 && arguments.product.written != Written::all;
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

/// A block's jobs, one after another. An owner waits only for clusters with lower numbers, which
/// wait for none. So the grid ends even if it does not fit on the device at once.
template <class Config>
class Jobs {
 public:
  DEVICE explicit Jobs(const WarpgroupArguments& arguments)
      : arguments_(arguments), next_(cluster()), place_in_wave_(cluster()) {
    look_ahead();
  }

  /// Whether the job being visited is the block's last. It holds until `look_ahead`.
  DEVICE bool is_at_last() const {
    return next_ >=
           unshared() + (cluster() < helpers() ? tail().tiles * tail().pieces : clusters());
  }

  /// Finds the next job. That takes hundreds of cycles, so each visit calls it when it has time.
  DEVICE void look_ahead() {
    has_upcoming_ = !is_at_last();
    if (has_upcoming_) upcoming_ = take();
  }

  /// Without a product, a job has one slice before the start of k. TMA fills that with zeros and
  /// reads nothing.
  template <class Visit>
  DEVICE void for_each(bool has_product, Visit visit) {
#pragma unroll 1
    while (has_upcoming_) {
      Job job = upcoming_;
      if (!has_product) {
        job.tile.first_k = -Config::tile_k;
        job.tile.depth = Config::tile_k;
      }
      visit(job);
    }
  }

 private:
  DEVICE Job take() {
    const Role in_tail = cluster() < helpers() ? Role::helper : Role::owner;
    const Role role = may_share() && next_ >= unshared() ? in_tail : Role::alone;
    const unsigned piece = next_ - unshared() - (role == Role::owner ? helpers() : 0);
    unsigned number = role == Role::alone ? next_ : unshared() + piece;
    // A triangle's tiles go from the longest to the shortest, and to the clusters back and forth.
    const Structure& structure = arguments_.product.a_structure;
    const bool is_uneven = has_structured_a<Config>() && structure.symmetry == Symmetry::none;
    if (is_uneven && structure.is_lower) number = unshared() - 1 - number;
    place_in_wave_ = clusters() - 1 - place_in_wave_;
    next_ += is_uneven ? 2 * place_in_wave_ + 1 : role == Role::helper ? helpers() : clusters();

    int pieces_before = role == Role::owner ? static_cast<int>(tail().pieces) : 0;
#pragma unroll 1
    for (; role == Role::helper && number >= unshared() + tail().tiles; number -= tail().tiles)
      ++pieces_before;
    Tile tile = own_half_of<Config>(arguments_, number);
    const int taken = pieces_before * tail().piece_depth;
    tile.first_k += taken;
    tile.depth = role == Role::helper ? tail().piece_depth : tile.depth - taken;
    return {tile, role, piece};
  }

  DEVICE static bool may_share() { return Config::is_f64 || specialisation().is_regular; }
  DEVICE SharedTail tail() const { return may_share() ? arguments_.tail : SharedTail{}; }
  DEVICE unsigned clusters() const {
    return static_cast<unsigned>(ptx::block_count()) >> log2_of_cluster(arguments_);
  }
  DEVICE unsigned cluster() const {
    return static_cast<unsigned>(ptx::block_index()) >> log2_of_cluster(arguments_);
  }
  DEVICE unsigned helpers() const { return clusters() - tail().tiles; }
  DEVICE unsigned unshared() const {
    const GemmArguments& product = arguments_.product;
    return product.order.all.value * product.splits.value * product.batch_count - tail().tiles;
  }

  const WarpgroupArguments& arguments_;
  unsigned next_;
  unsigned place_in_wave_;
  bool has_upcoming_ = false;
  Job upcoming_{};
};

}  // namespace cublas_lazy::builtin
