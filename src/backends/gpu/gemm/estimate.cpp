// How long a plan takes: a count of its waves, slices and bytes, weighed by measured speeds. Those
// are scaled by the device's clock, and none may pass the peak rates of its memory and its units.
#include <algorithm>

#include "src/backends/gpu/gemm/geometry.hpp"

namespace cublas_lazy::builtin {
namespace {

constexpr double megabyte = 1e6;
constexpr double measured_megahertz = 1980;
/// How much longer a Hopper warp takes over an unaligned C in the general epilogue than with a beta
/// of 0, which is all that the tuner times.
constexpr double by_threads = 1.5;

double real(Index count) { return static_cast<double>(count); }

/// In a cycle of one multiprocessor, of the kernel's own type.
double multiply_adds_of(const GemmKernel& kernel, const Rates& rates) {
  const bool is_scalar = !kernel.uses_tensor_cores();
  switch (kernel.precision) {
    case Precision::f64: return is_scalar ? rates.f64 : rates.tensor_f64;
    case Precision::c64: return (is_scalar ? rates.f64 : rates.tensor_f64) / 4.0;
    case Precision::c32: return rates.f32 / 4.0;
    case Precision::ci8: return (is_scalar ? rates.f32 : rates.tensor_f16) / 4.0;
    case Precision::tf32: return rates.tensor_f16 / 2.0;
    case Precision::ctf32: return rates.tensor_f16 / 8.0;
    case Precision::i8:
    case Precision::i8f:
    case Precision::fp8: return is_scalar ? rates.f32 : 2 * rates.tensor_f16;
    default: return is_scalar ? rates.f32 : rates.tensor_f16;
  }
}

class Estimate {
 public:
  Estimate(const GemmFacts& facts, const DeviceFacts& device, const Plan& plan, const Speed& speed,
           const Overheads& costs)
      : facts_(facts),
        device_(device),
        plan_(plan),
        kernel_(*plan.kernel),
        speed_(speed),
        costs_(costs),
        grid_(tile_grid_of(facts, plan)),
        blocks_(block_count_of(facts, plan, grid_)),
        tail_(tail_of(facts, device, plan)),
        resident_(even_share_of(facts, device, plan)),
        slowness_(measured_megahertz / device.rates.megahertz) {
    if (resident_ == 0) resident_ = plan.resident_blocks();
  }

  Times times() const {
    const double in_l2 = overlapped(in_cache() * speed_.cache,
                                    at_busy_slices(0) + at_busy_slices(1), costs_.memory_overlap) *
                         slowness_;
    const double in_dram = in_memory();
    const double traffic = overlapped(in_dram, in_l2, costs_.memory_overlap);
    const auto for_blocks = [&](Index on_a_multiprocessor, double share_of_traffic) {
      return overlapped(in_blocks(on_a_multiprocessor), traffic * share_of_traffic,
                        costs_.memory_overlap);
    };
    const Index busiest = most_blocks();
    const double own = in_blocks(busiest);
    const double evenly = overlapped(own, traffic, costs_.memory_overlap);
    double time = evenly;
    // A last wave with few blocks cannot keep memory busy.
    const Index in_whole_waves = (busiest - 1) / resident_ * resident_;
    if (in_whole_waves > 0 && tail_.tiles == 0 && facts_.shape_of_a != ShapeOfA::triangular) {
      const double share = real(in_whole_waves) * device_.multiprocessors / blocks_;
      time += speed_.last_wave * (for_blocks(in_whole_waves, share) +
                                  for_blocks(busiest - in_whole_waves, 1 - share) - time);
    }
    // A block goes to the first place that is free, and not to the idlest multiprocessor.
    if (kernel_.is_tiled() && in_whole_waves > 0 && busiest - in_whole_waves < resident_)
      time += speed_.crowding * (for_blocks(busiest + 1, 1) - evenly);
    time +=
        speed_.start + (plan_.pairing != Pairing::none ? costs_.pairing_start : 0) + to_hand_over();
    return {to_pack(), time, to_reduce(), own, in_dram, in_l2};
  }

 private:
  /// On any multiprocessor. Blocks that skip their tiles leave the others unevenly spread.
  Index most_blocks() const {
    const Index even = on_busiest_multiprocessor(blocks_, device_);
    if (grid_.launched() == grid_.computed) return even;
    return std::min(even + blocks_for(resident_, 2),
                    on_busiest_multiprocessor(blocks_ / computed_share(), device_));
  }

  double in_blocks(Index count) const {
    return (kernel_.method == Method::direct ? without_tiles(count)
            : kernel_.method == Method::warp ? by_warps(count)
                                             : with_tiles(count)) *
           slowness_;
  }

  double to_pack() const {
    if (!plan_.packs_any()) return 0;
    double megabytes = 0;
    double blocks = 0;
    for (const size_t input : {0U, 1U}) {
      if (!plan_.packs[input]) continue;
      megabytes += megabytes_of(input) * real(facts_.batch_count_of(input));
      blocks += real(blocks_for(facts_.lines_of(input), pack_side) *
                     blocks_for(facts_.k, pack_side) * facts_.batch_count_of(input));
    }
    if (has_short_pack(facts_))
      return costs_.short_pack_start + at_peak_rate(megabytes) * costs_.short_pack_rate;
    return costs_.pack_start +
           overlapped(at_peak_rate(megabytes) * costs_.pack_rate,
                      blocks / device_.multiprocessors * costs_.pack_block * slowness_,
                      costs_.memory_overlap);
  }

  double to_reduce() const {
    if (plan_.splits == 1) return 0;
    const Index bytes = facts_.m * facts_.n * facts_.batch_count * facts_.accumulator_bytes;
    const int log2_of_sharers =
        log2_of_reduction_sharers(blocks_for(bytes, chunk_bytes), plan_.splits, device_);
    return costs_.reduction_start +
           at_peak_rate(real(bytes) * real(plan_.splits + 2) / megabyte) * costs_.reduction_rate +
           real(plan_.splits) / (1 << log2_of_sharers) * costs_.reduction_step;
  }

  /// A smooth maximum.
  static double overlapped(double one, double other, double excess) {
    const auto [shorter, longer] = std::minmax(one, other);
    const double share = longer > 0 ? shorter / longer : 0;
    return longer * (1 + excess * share * share);
  }

  double at_peak_rate(double megabytes) const {
    return megabytes * 1e3 / device_.rates.memory_bytes_per_ns;
  }

  double megabytes_of(size_t input) const {
    return real(facts_.lines_of(input)) * real(facts_.k) * facts_.inputs[input].element_bytes /
           megabyte;
  }

  double computed_share() const {
    return real(grid_.computed) / real(grid_.down) / real(grid_.across);
  }

  double output_bytes() const {
    return real(facts_.m) * real(facts_.n) * computed_share() * real(facts_.batch_count) *
           (plan_.splits > 1 ? real(plan_.splits) * facts_.accumulator_bytes
                             : facts_.output.element_bytes);
  }

  /// The least time for a block's slice, as the units allow it.
  double least_for_slice() const {
    const int in_a_column = kernel_.tiles_in_block() * kernel_.tile_m * kernel_.tile_k;
    return in_a_column * kernel_.tile_n / multiply_adds_of(kernel_, device_.rates) /
           measured_megahertz;
  }

  /// What a block reads of an input for one slice: so many stretches, of so many bytes.
  struct Reads {
    double runs;
    double run_bytes;
    bool is_k_major;
    bool is_whole;  ///< Whether a run is all of a stored column.
    int alignment;

    double lines_in_run() const {
      return 1 + std::max(run_bytes - alignment, 0.0) / cache_line_bytes;
    }
  };

  Reads reads_of(size_t input) const {
    const MatrixFacts& matrix = facts_.inputs[input];
    const bool is_packed = plan_.packs[input];
    const Index side =
        std::min<Index>(input == 0 ? kernel_.tile_m : kernel_.tile_n, facts_.lines_of(input));
    const Index depth = std::clamp<Index>(
        facts_.k, 1, kernel_.tile_k / (kernel_.method == Method::vector ? kernel_.stages : 1));
    const bool is_k_major = is_packed || matrix.is_k_major;
    return {real(is_k_major ? side : depth),
            real((is_k_major ? depth : side) * matrix.element_bytes), is_k_major,
            is_k_major ? depth == facts_.k : side == facts_.lines_of(input),
            is_packed ? cache_line_bytes : matrix.alignment};
  }

  /// The share by which an input comes slower than a stream would.
  double scattering_of(size_t input) const {
    if (plan_.packs[input] || kernel_.method == Method::direct) return 0;
    const Reads reads = reads_of(input);
    const double split_share = 1 - real(reads.alignment) / cache_line_bytes;
    return (reads.is_whole ? 0
                           : (costs_.narrow_reads + costs_.narrow_split_reads * split_share) *
                                 cache_line_bytes / reads.run_bytes) +
           (reads.alignment >= chunk_bytes ? 0 : costs_.unaligned_reads);
  }

  double share_of_output() const {
    if (plan_.splits > 1) return costs_.partial_sums_share;
    if (facts_.output.is_aligned) return costs_.output_share;
    return costs_.output_share +
           (kernel_.uses_wgmma() ? costs_.unaligned_wgmma_writes : costs_.unaligned_writes);
  }

  double in_memory() const {
    double megabytes = output_bytes() / megabyte * share_of_output();
    for (const size_t input : {0U, 1U}) {
      const double whole = megabytes_of(input) * real(facts_.batch_count_of(input));
      megabytes += whole * (1 + scattering_of(input)) * costs_.memory_share * speed_.memory;
    }
    const Index helped_slices = Index{tail_.tiles} * tail_.pieces * plan_.cluster_size() *
                                tail_.piece_depth / kernel_.tile_k;
    return at_peak_rate(megabytes +
                        costs_.tail_reads * real(helped_slices) * kernel_.stage_bytes / megabyte);
  }

  bool is_shared_by_pair(size_t input) const {
    return plan_.pairing == (input == 0 ? Pairing::shares_a : Pairing::shares_b);
  }

  /// How many tiles, or pairs of them, read each element.
  double readers_of(size_t input) const {
    return real(input == 0 ? grid_.across : grid_.down) * computed_share();
  }

  double in_cache() const {
    if (!kernel_.is_tiled()) return 0;
    constexpr double measured_multiprocessors = 132;
    double time = 0;
    for (const size_t input : {0U, 1U}) {
      const Reads reads = reads_of(input);
      const double in_lines = reads.lines_in_run() * cache_line_bytes / reads.run_bytes;
      time += megabytes_of(input) * readers_of(input) *
              (costs_.cache_rate + in_lines * costs_.line_rate) *
              (is_shared_by_pair(input) ? costs_.pair_reads : 1);
    }
    return time * real(facts_.batch_count) * measured_multiprocessors / device_.multiprocessors;
  }

  /// What one block's reads cost at a busy slice of L2.
  double in_queue(const Reads& reads) const {
    const double lines = reads.runs * reads.lines_in_run();
    if (kernel_.method != Method::warpgroup) return lines * costs_.queued_line;
    const double zero_lines = reads.is_k_major ? 0 : kernel_.tile_k - reads.runs;
    return lines * costs_.queued_box_line + zero_lines * costs_.queued_zero_line;
  }

  /// A thin input lies in few of L2's slices, and all blocks queue for those. Only TMA and whole
  /// chunks bypass L1.
  double at_busy_slices(size_t input) const {
    constexpr double interleaved_bytes = 4096;
    const Reads reads = reads_of(input);
    if (!kernel_.is_tiled() || !kernel_.uses_tensor_cores() || reads.alignment < chunk_bytes)
      return 0;
    const double slices = real(blocks_for(plan_.split_depth, kernel_.tile_k));
    const double columns_in_flight = reads.runs * (reads.is_k_major ? 1 : std::min(slices, 4.0));
    const double column_bytes = real(reads.is_k_major ? facts_.k : facts_.lines_of(input)) *
                                facts_.inputs[input].element_bytes;
    const double spread =
        std::max(1.0, columns_in_flight * std::min(column_bytes / interleaved_bytes, 1.0));
    const double clusters = blocks_ / plan_.cluster_size();
    const double at_once = std::min(clusters, real(clusters_in_wave(device_, plan_)));
    // Small matrices of a batch lie in one slice together.
    const double matrix_bytes = std::max(megabytes_of(input) * megabyte, 1.0);
    const double neighbours =
        std::clamp(interleaved_bytes / matrix_bytes, 1.0, real(facts_.batch_count));
    const double readers = std::min(readers_of(input) * neighbours, at_once) * clusters / at_once;
    return readers * slices * in_queue(reads) / spread;
  }

  /// A vector kernel that loads single elements is slowed by each further line that a warp meets.
  double scattered_elements() const {
    const int length = chunk_bytes / facts_.inputs[0].element_bytes;
    const int side_by_side =
        kernel_.is_k_major[0] ? kernel_.threads / kernel_.tile_m : kernel_.tile_m / length;
    return costs_.scattered_elements * length * std::max(32.0 / side_by_side - 1, 0.0);
  }

  /// Whether an edge cuts through a thread's vector, so that its warp loads in two turns.
  bool is_ragged(size_t input) const {
    const MatrixFacts& matrix = facts_.inputs[input];
    return kernel_.tier == Tier::portable && !plan_.packs[input] && !matrix.is_k_major &&
           facts_.lines_of(input) * facts_.accumulator_bytes % chunk_bytes != 0;
  }

  double slowed_by_reads() const {
    if (kernel_.method == Method::vector)
      return reads_whole_chunks(facts_) ? 1 : 1 + speed_.unaligned_input + scattered_elements();
    double factor = 1;
    for (const size_t input : {0U, 1U}) {
      const int alignment = reads_of(input).alignment;
      const double share =
          2.0 * (input == 0 ? kernel_.tile_m : kernel_.tile_n) / (kernel_.tile_m + kernel_.tile_n);
      const bool is_copied = kernel_.tier == Tier::tensor && kernel_.uses_tensor_cores() &&
                             !kernel_.is_f64() && alignment >= 4;
      if (alignment < (kernel_.method == Method::warpgroup ? cache_line_bytes : chunk_bytes))
        factor += share * speed_.unaligned_input *
                  (!is_copied       ? 1
                   : alignment == 8 ? costs_.by_eights
                                    : costs_.by_fours);
      if (kernel_.method == Method::portable &&
          (plan_.packs[input] || facts_.inputs[input].is_k_major))
        factor += share * costs_.transposing;
      if (is_ragged(input))
        factor += costs_.ragged_edge / std::max(blocks_ / device_.multiprocessors, 1.0);
    }
    return factor;
  }

  /// As a multiple of the time for a whole, aligned tile.
  double writing() const {
    const double filled =
        output_bytes() / (blocks_ * kernel_.tile_m * kernel_.tile_n * facts_.accumulator_bytes);
    const bool is_fast = plan_.splits > 1 ||
                         (kernel_.uses_wgmma() ? facts_.stores_directly : facts_.output.is_aligned);
    if (is_fast) return (1 + filled) / 2;
    // A warp takes as long over a few rows as over all that it could store at once.
    const Index rows = blocks_for(facts_.m, grid_.down);
    const int at_once =
        kernel_.holds_real_columns() ? box_line_bytes / facts_.output.element_bytes : 32;
    const double busy =
        filled / real(rows) * real(std::min<Index>(rounded_up(rows, at_once), kernel_.tile_m));
    // A thread's vector has a chunk of sums, and so fewer bytes of a narrower C.
    const double narrowing = real(facts_.accumulator_bytes) / facts_.output.element_bytes;
    const bool has_vectors = facts_.output.alignment * narrowing >= chunk_bytes;
    double share = has_vectors ? costs_.by_vectors : 1;
    if (kernel_.holds_real_columns())
      share = (facts_.may_read_output || facts_.is_fused) && !has_vectors ? by_threads : 1;
    return (1 + filled) / 2 + speed_.unaligned_output * busy * narrowing * share;
  }

  double to_hand_over() const {
    if (tail_.tiles == 0) return 0;
    const double bytes = kernel_.tile_m * kernel_.tile_n * facts_.accumulator_bytes;
    return costs_.handover_start + tail_.pieces * costs_.handover_rate * bytes / megabyte;
  }

  double with_tiles(Index count) const {
    // A multiprocessor has four schedulers, and the one with the most warps decides.
    const double tiles = real(rounded_up(count, blocks_for(128, kernel_.threads)));
    const double waves = real(blocks_for(count, resident_));
    double slices = real(blocks_for(plan_.split_depth, kernel_.tile_k));
    double slice_latency = speed_.slice_latency;
    // A warp of a wide kernel waits for its own products, which no more stages hide.
    if (kernel_.uses_wgmma())
      slice_latency *=
          kernel_.stages / real(std::max(ring_of(facts_, device_, plan_).stages, kernel_.stages));
    slices -= real(Index{tail_.pieces} * tail_.piece_depth) / kernel_.tile_k / tiles;
    // The diagonal's slices come twice. A triangle's long tiles and short ones make up for each
    // other.
    if (facts_.shape_of_a == ShapeOfA::symmetric) slices += real(kernel_.tile_m / kernel_.tile_k);
    if (facts_.shape_of_a == ShapeOfA::triangular && plan_.splits == 1) {
      const double mean_share = 0.53 + 0.5 / real(grid_.down);
      slices *= std::max(1.0, blocks_ / device_.multiprocessors * mean_share) / tiles;
    }
    const double read_factor = slowed_by_reads();
    const double write_factor = writing();
    double slice = std::max(speed_.slice * read_factor, least_for_slice());
    // Its warps that have no columns leave the tensor cores to the others.
    if (kernel_.is_wide() && 2 * facts_.n <= kernel_.tile_n) slice *= costs_.half_empty;
    return overlapped(
        tiles * (slices * slice + write_factor * speed_.tile),
        waves * (slices * slice_latency * read_factor + write_factor * speed_.tile_latency),
        costs_.overlap);
  }

  /// For so many elements of an input.
  double cache_lines_for(double count, double elements_apart) const {
    const double apart = elements_apart * facts_.inputs[0].element_bytes / cache_line_bytes;
    return 1 + (count - 1) * std::min(apart, 1.0);
  }

  /// The extra cache lines that a warp of a direct kernel touches in a step, for want of
  /// coalescing.
  double scattered_reads() const {
    const double m = real(facts_.m);
    const double n = real(facts_.n);
    const double k = real(facts_.k);
    // A warp's lanes run along k, then down C, then across it, and then through the batch.
    const double along_k = std::clamp<double>(k, 1, std::min(kernel_.tile_k, 32));
    const double jobs = 32.0 / std::min(kernel_.tile_k, 32);
    const double down = std::min(m, jobs);
    const double members = std::max(jobs / down / real(grid_.across), 1.0);
    const double columns = std::min<double>(n, kernel_.tile_n);
    const double of_a = facts_.inputs[0].is_k_major
                            ? cache_lines_for(down * members, k)
                            : cache_lines_for(along_k, m) * cache_lines_for(members, m * k);
    const double of_b = facts_.inputs[1].is_k_major
                            ? cache_lines_for(jobs / down, columns * k)
                            : cache_lines_for(along_k, n) * cache_lines_for(members, n * k) *
                                  cache_lines_for(jobs / down / members, columns);
    return of_a - 1 + columns * (of_b - 1);
  }

  /// For a direct kernel, whose `unaligned` penalties stand for uncoalesced reads and writes.
  double without_tiles(Index count) const {
    const double steps = real(blocks_for(facts_.k, kernel_.tile_k));
    const double step = std::max(speed_.slice * (1 + speed_.unaligned_input * scattered_reads()),
                                 least_for_slice());
    const double writing =
        speed_.tile + speed_.unaligned_output / real(std::min<Index>(facts_.m, 32));
    return overlapped(real(count) * (steps * step + writing),
                      real(blocks_for(count, kernel_.resident_blocks)) *
                          (steps * speed_.slice_latency + speed_.tile_latency),
                      costs_.overlap);
  }

  /// How many cache lines a warp's loads of an input touch, for each word that a lane gets.
  double lines_for_word(size_t input) const {
    const MatrixFacts& matrix = facts_.inputs[input];
    const int in_a_word = matrix.element_bytes == 2 ? 2 : 1;
    const double lines = real(facts_.lines_of(input));
    const double side = input == 0 ? kernel_.tile_m : kernel_.tile_n;
    if (!matrix.is_k_major)
      return in_a_word * cache_lines_for(std::min(real(facts_.k), 4.0), in_a_word * lines);
    // A load spans 8 lines, but for those past the edge.
    const double spanned =
        std::max(8 * lines / side / real(input == 0 ? grid_.down : grid_.across), 1.0);
    const bool has_whole_words = matrix.alignment >= 4 && facts_.k % in_a_word == 0;
    return (has_whole_words ? 1 : in_a_word) * cache_lines_for(spanned, real(facts_.k));
  }

  /// For a warp kernel, whose `unaligned_input` is the cost of each cache line.
  double by_warps(Index count) const {
    const double touched =
        (kernel_.tile_m * lines_for_word(0) + kernel_.tile_n * lines_for_word(1)) /
        (kernel_.tile_m + kernel_.tile_n);
    const double slices = real(blocks_for(plan_.split_depth, kernel_.tile_k));
    const double loading =
        real(plan_.split_depth) / kernel_.tile_k * touched * speed_.unaligned_input;
    const double computing =
        std::max(speed_.slice * (slices + loading), slices * least_for_slice());
    const double columns = real(facts_.n) / real(grid_.across) / kernel_.tile_n;
    const bool is_aligned = plan_.splits > 1 || facts_.output.is_aligned;
    const double writing = (1 + columns) / 2 + (is_aligned ? 0 : speed_.unaligned_output * columns);
    return overlapped(
        real(count) * (computing + writing * speed_.tile),
        real(blocks_for(count, resident_)) * (slices * speed_.slice_latency + speed_.tile_latency),
        costs_.overlap);
  }

  const GemmFacts& facts_;
  const DeviceFacts& device_;
  const Plan& plan_;
  const GemmKernel& kernel_;
  const Speed& speed_;
  const Overheads& costs_;
  TileGrid grid_;
  double blocks_;
  SharedTail tail_;
  int resident_;
  double slowness_;
};

}  // namespace

Times estimate(const GemmFacts& facts, const DeviceFacts& device, const Plan& plan,
               const Speed& speed, const Overheads& costs) {
  return Estimate(facts, device, plan, speed, costs).times();
}

}  // namespace cublas_lazy::builtin
