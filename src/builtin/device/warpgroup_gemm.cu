// GEMM on Hopper's tensor cores. Compiled as tensor_gemm.cu is, and with CLUSTER, the number of
// blocks that lie side by side in C and share the loading of A.
//
// Each block takes tile after tile. One thread has the copy engine fill a ring of stages, and each
// group of four warps multiplies 64 columns. They form the transposed product, since that gives a
// thread neighbours in C's columns. Only where A comes through registers do the groups take rows.
#include "src/builtin/device/warpgroup_factors.hpp"
#include "src/builtin/device/warpgroup_rows.hpp"

namespace cublas_lazy::builtin {
namespace {

using Input = INPUT;
using Sum = SUM;

constexpr bool is_complex = sizeof(Input) == 8;
constexpr bool has_a_in_registers = is_complex || (sizeof(Input) == 4 && !A_ALONG_K);
constexpr bool has_b_in_registers = sizeof(Input) == 4 && !B_ALONG_K;
static_assert(!has_a_in_registers || B_ALONG_K);
static_assert(OWN_LINES == (has_a_in_registers ? COLUMNS : ROWS));

template <class Number>
struct PartOf {
  using Type = Number;
};
template <class Real>
struct PartOf<Pair<Real>> {
  using Type = Real;
};

using Sums = PartOf<Sum>::Type[OWN_LINES / 2];

constexpr int steps = box_line_bytes / 32;
constexpr int computing_warps =
    has_a_in_registers ? ROWS * sizeof(Input) / warp_share_bytes : COLUMNS / output_box_lines;
constexpr int box_bytes = box_lines * box_line_bytes;
constexpr int a_bytes = ROWS * box_line_bytes;
constexpr int stage_bytes = a_bytes + COLUMNS * box_line_bytes;

// Shared memory holds the stages, then the warps' room for output, then the barriers.
constexpr int output_start = STAGES * stage_bytes;
constexpr int barriers_start = output_start + computing_warps * output_room_bytes;
static_assert(barriers_start + STAGES * 16 == output_start + OTHER_BYTES);
static_assert(DEPTH * sizeof(Input) == box_line_bytes);

/// For the largest tiles the loading warp has three idle ones beside it, as only a whole group can
/// give its registers to the others.
constexpr bool moves_registers = THREADS == 32 * (computing_warps + 4);

/// A place in the ring.
class Turn {
 public:
  DEVICE explicit Turn(const char* shared) : shared_(shared_address(shared)) {}

  DEVICE int offset() const { return index_ * stage_bytes; }
  DEVICE SharedAddress stage() const { return shared_ + offset(); }
  DEVICE Barrier filled() const { return {shared_ + barriers_start + index_ * 16}; }
  DEVICE Barrier emptied() const { return {filled().address + 8}; }
  DEVICE int phase() const { return phase_; }

  DEVICE void advance() {
    index_ = index_ + 1 < STAGES ? index_ + 1 : 0;
    phase_ ^= index_ == 0 ? 1 : 0;
  }

 private:
  SharedAddress shared_;
  int index_ = 0;
  int phase_ = 0;
};

#define QUOTE(text) #text
#define QUOTED(text) QUOTE(text)

/// The copy engine must read the maps where the launch put them, and the compiler would copy them.
DEVICE const WarpgroupArguments* arguments_in_place() {
  const WarpgroupArguments* address = nullptr;
  asm("mov.b64 %0, " QUOTED(NAME) "_param_0; cvta.param.u64 %0, %0;" : "=l"(address));
  return address;
}

template <class Visit>
DEVICE void for_each_own_tile(const GemmArguments& product, Visit visit) {
  const unsigned tiles = product.tiles_down * product.tiles_across;
  const unsigned step = static_cast<unsigned>(block_count()) / CLUSTER;
#pragma unroll 1
  for (unsigned job = static_cast<unsigned>(block_index()) / CLUSTER;
       job < tiles * product.parts * product.members; job += step) {
    Tile tile = tile_at<ROWS, COLUMNS * CLUSTER>(product, job % tiles, job / tiles % product.parts,
                                                 job / tiles / product.parts);
    if constexpr (CLUSTER > 1) {
      tile.column += Index{rank_in_cluster()} * COLUMNS;
      tile.columns -= rank_in_cluster() * COLUMNS;
    }
    visit(tile);
  }
}

template <bool runs_along_k>
DEVICE Corner corner_of(const GemmMatrix& matrix, const Tile& tile, Index line, int k) {
  const int member = matrix.batch_stride == 0 ? 0 : static_cast<int>(tile.member);
  constexpr int parts = is_complex ? 2 : 1;
  return runs_along_k ? Corner{k * parts, static_cast<int>(line), member}
                      : Corner{static_cast<int>(line * parts), k, member};
}

DEVICE void load(const GemmArguments& product, const Tile& tile, Turn& turn) {
  constexpr int rows_in_a_box = A_ALONG_K ? box_lines : DEPTH;
  constexpr int columns_in_a_box = B_ALONG_K ? box_lines : DEPTH;
  constexpr int own_boxes_of_a = ROWS / rows_in_a_box / CLUSTER;
  static_assert(own_boxes_of_a * rows_in_a_box * CLUSTER == ROWS);
  const int first_box = CLUSTER > 1 ? rank_in_cluster() * own_boxes_of_a : 0;
  const auto end = static_cast<int>(tile.first_k + tile.depth);
#pragma unroll 1
  for (auto k = static_cast<int>(tile.first_k); k < end; k += DEPTH, turn.advance()) {
    turn.emptied().wait_past(turn.phase() ^ 1);
    turn.filled().arrive_expecting(stage_bytes);
#pragma unroll
    for (int i = 0; i < own_boxes_of_a; ++i) {
      const int row = (first_box + i) * rows_in_a_box;
      start_load<CLUSTER>(turn.stage() + row * box_line_bytes, &arguments_in_place()->a,
                          corner_of<A_ALONG_K>(product.a, tile, tile.row + row, k), turn.filled());
    }
#pragma unroll
    for (int column = 0; column < COLUMNS; column += columns_in_a_box) {
      start_load<1>(turn.stage() + a_bytes + column * box_line_bytes, &arguments_in_place()->b,
                    corner_of<B_ALONG_K>(product.b, tile, tile.column + column, k), turn.filled());
    }
  }
}

/// Tells every block that loads into a stage that this warp is done with it.
DEVICE void release(Barrier emptied) {
  const int lane = thread_index() % 32;
  if (lane < CLUSTER) CLUSTER > 1 ? emptied.arrive_in(lane) : emptied.arrive();
}

/// Returns when the products before these are done.
template <int first, int count, class Number>
DEVICE void take_steps(Number (&sums)[OWN_LINES / 2], const GemmArguments& product, int warp,
                       const Turn& turn, const char* shared) {
  if constexpr (has_a_in_registers || has_b_in_registers) {
    const char* boxes = shared + (turn.offset() + (has_a_in_registers ? 0 : a_bytes));
    Factors factors[count];
#pragma unroll
    for (int i = 0; i < count; ++i) {
      factors[i] = is_complex
                       ? complex_factors<A_ALONG_K>(boxes, warp, first + i, product.a.is_conjugated,
                                                    product.b.is_conjugated)
                       : real_factors(boxes, warp, first + i);
      hand_over(factors[i]);
    }
    begin_products();
#pragma unroll
    for (int i = 0; i < count; ++i)
      start_product(
          sums, factors[i],
          descriptor_of<true>(turn.stage() + (has_a_in_registers ? a_bytes : 0), first + i));
  } else {
    begin_products();
#pragma unroll
    for (int step = first; step < first + count; ++step) {
      start_product<Input, B_ALONG_K, A_ALONG_K>(
          sums, descriptor_of<B_ALONG_K>(turn.stage() + a_bytes + warp / 4 * box_bytes, step),
          descriptor_of<A_ALONG_K>(turn.stage(), step));
    }
  }
  end_products();
  wait_for_products<1>();
}

DEVICE void add_up(Sums& sums, const GemmArguments& product, int warp, int depth, Turn& turn,
                   const char* shared) {
  // The registers of half a slice are filled while the other half is multiplied.
  constexpr int together = has_a_in_registers || has_b_in_registers ? steps / 2 : steps;
  Barrier in_use{};
#pragma unroll 1
  for (int k = 0; k < depth; k += DEPTH, turn.advance()) {
    turn.filled().wait_past(turn.phase());
    take_steps<0, together>(sums, product, warp, turn, shared);
    if (k > 0) release(in_use);
    if constexpr (together < steps)
      take_steps<together, together>(sums, product, warp, turn, shared);
    in_use = turn.emptied();
  }
  wait_for_products<0>();
  take_over(sums);
  if (depth > 0) release(in_use);
}

template <class Narrow = Input, class Number>
DEVICE void write_columns(const Number (&sums)[OWN_LINES / 2], const WarpgroupArguments& arguments,
                          const Tile& tile, const Scaling<Number>& scaling, int warp, char* room) {
  const int column = warp * output_box_lines;
  if (column >= tile.columns) return;
  if (!arguments.has_map_of_c || !equals(scaling.beta, 0))
    return write_by_threads<Input>(sums, arguments.product, tile, scaling, column, room);
  const Corner corner{static_cast<int>(tile.row), static_cast<int>(tile.column + column),
                      static_cast<int>(tile.member_of_c)};
  const TensorMap* map = &arguments_in_place()->c;
  if constexpr (sizeof(Narrow) == 2) {
    if (arguments.product.c_storage != Storage::as_sum)
      return write_by_engine<Narrow>(sums, map, corner, scaling.alpha, room);
  }
  write_by_engine<Number>(sums, map, corner, scaling.alpha, room);
}

template <class Number>
DEVICE void write(const Number (&sums)[OWN_LINES / 2], const WarpgroupArguments& arguments,
                  const Tile& tile, const Scaling<Sum>& scaling, int warp, char* shared) {
  char* room = shared + output_start + Index{warp} * output_room_bytes;
  if constexpr (has_a_in_registers) {
    write_rows(sums, arguments.product, tile, scaling, warp, room);
  } else {
    write_columns(sums, arguments, tile, scaling, warp, room);
  }
}

DEVICE void prepare_barriers(const char* shared) {
  if (thread_index() == 32 * computing_warps) {
    prefetch(&arguments_in_place()->a);
    prefetch(&arguments_in_place()->b);
    Turn turn(shared);
#pragma unroll
    for (int stage = 0; stage < STAGES; ++stage, turn.advance()) {
      turn.filled().prepare(1);
      turn.emptied().prepare(computing_warps * CLUSTER);
    }
    show_barriers_to_cluster();
    show_to_copy_engine();
  }
  CLUSTER > 1 ? wait_for_cluster() : wait_for_block();
}

/// Through a shuffle, so that the compiler knows it to be the same in the whole warp.
DEVICE int own_warp() {
  int warp = thread_index() / 32;
  asm volatile("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(warp));
  return warp;
}

}  // namespace

extern SHARED char shared[] __attribute__((aligned(1024)));

KERNEL(THREADS, RESIDENT)(const WarpgroupArguments arguments) {
  const GemmArguments& product = arguments.product;
  const int warp = own_warp();
  prepare_barriers(shared);
  wait_for_turn();
  const Scaling<Sum> scaling(product);
  if (scaling.changes_nothing()) return;
  Turn turn(shared);
  if (warp < computing_warps) {
    if constexpr (moves_registers) asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
    for_each_own_tile(product, [&](const Tile& tile) {
      if (!equals(scaling.beta, 0)) {
        prefetch_output(product, tile, 32 * computing_warps,
                        product.c_storage == Storage::as_sum ? sizeof(Sum) : 2);
      }
      Sums sums = {};
      add_up(sums, product, warp, scaling.has_sums ? static_cast<int>(tile.depth) : 0, turn,
             shared);
      write(sums, arguments, tile, scaling, warp, shared);
    });
    wait_for_stores<0>();
  } else {
    if constexpr (moves_registers) asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    if (thread_index() == 32 * computing_warps && scaling.has_sums) {
      for_each_own_tile(product, [&](const Tile& tile) { load(product, tile, turn); });
    }
  }
  // A block must outlast its neighbour's arrivals at its barriers.
  if constexpr (CLUSTER > 1) wait_for_cluster();
}

}  // namespace cublas_lazy::builtin
