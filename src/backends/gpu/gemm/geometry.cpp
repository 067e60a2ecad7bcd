#include "src/backends/gpu/gemm/geometry.hpp"

namespace cublas_lazy::builtin {
namespace {

/// How far wgmma reads past the ring, and past what the epilogue has behind that.
int overhang_of(const GemmKernel& kernel, const int (&input_bytes)[2]) {
  const int read =
      std::max(kernel.tile_m * box_line_bytes, input_bytes[0] + kernel.tile_n * box_line_bytes);
  return std::max(read - input_bytes[0] - input_bytes[1] - kernel.epilogue_bytes, 0);
}

Index handover_bytes(const GemmFacts& facts, const Plan& plan, const SharedTail& tail) {
  const GemmKernel& kernel = *plan.kernel;
  return Index{tail.tiles} * tail.pieces * plan.cluster_size() *
         (kernel.tile_m * kernel.tile_n * facts.accumulator_bytes +
          kernel.threads / 32 * handover_flag_bytes);
}

}  // namespace

TileGrid tile_grid_of(const GemmFacts& facts, const Plan& plan) {
  const auto side = [&](Index length, Pairing doubled_by) {
    return plan.pairing == doubled_by ? 2 * length : length;
  };
  const Index down = blocks_for(facts.m, side(plan.kernel->tile_m, Pairing::shares_b));
  const Index across = blocks_for(facts.n, side(plan.kernel->tile_n, Pairing::shares_a));
  if (!facts.is_triangle) return {down, across, down * across, false};
  const GemmKernel& kernel = *plan.kernel;
  const bool counts_only_triangle =
      (kernel.method == Method::warpgroup || kernel.method == Method::portable) &&
      kernel.tile_m == kernel.tile_n && facts.m == facts.n;
  return {down, across, (down * across + std::max(down, across)) / 2, counts_only_triangle};
}

double block_count_of(const GemmFacts& facts, const Plan& plan, const TileGrid& grid) {
  return static_cast<double>(grid.computed) * plan.cluster_size() *
         static_cast<double>(plan.splits) * static_cast<double>(facts.batch_count) /
         plan.kernel->tiles_in_block();
}

Index on_busiest_multiprocessor(double blocks, const DeviceFacts& device) {
  return blocks_for(static_cast<Index>(std::clamp(blocks + 0.999, 1.0, 0x1p60)),
                    device.multiprocessors);
}

float waves_of(const GemmFacts& facts, const DeviceFacts& device, const Plan& plan) {
  return static_cast<float>(block_count_of(facts, plan, tile_grid_of(facts, plan)) /
                            device.multiprocessors / plan.resident_blocks());
}

Index clusters_in_wave(const DeviceFacts& device, const Plan& plan) {
  return std::max(device.multiprocessors * plan.resident_blocks() / plan.cluster_size(), 1);
}

int even_share_of(const GemmFacts& facts, const DeviceFacts& device, const Plan& plan) {
  if (plan.kernel->shares_blocks() || plan.kernel->method == Method::warpgroup) return 0;
  const TileGrid grid = tile_grid_of(facts, plan);
  const Index share =
      blocks_for(grid.launched() * plan.splits * facts.batch_count, device.multiprocessors);
  if (share < plan.resident_blocks()) return static_cast<int>(share);
  if (!plan.kernel->is_tiled()) return 0;
  // Of smaller blocks, more may fit than the kernel's bound says.
  constexpr int most_large_blocks = 5;
  if (plan.resident_blocks() > most_large_blocks) return 0;
  // In some layouts a tensor kernel leaves the registers for one block more.
  if (share == plan.resident_blocks())
    return plan.kernel->method == Method::tensor ? plan.resident_blocks() : 0;
  // A second wave is spread like the first.
  const Index half = blocks_for(share, 2);
  return half < plan.resident_blocks() ? static_cast<int>(half) : 0;
}

SharedTail tail_of(const GemmFacts& facts, const DeviceFacts& device, const Plan& plan) {
  // An owner adds its pieces one after another, and a handover takes as long as a few slices.
  constexpr Index most_pieces = 3;
  constexpr Index handover_slices = 3;
  if (!plan.shares_tail) return {};
  const Index clusters = clusters_in_wave(device, plan);
  const Index tiles = tile_grid_of(facts, plan).computed * facts.batch_count % clusters;
  if (tiles == 0) return {};
  const Index helpers = clusters - tiles;
  const Index pieces = std::clamp<Index>(helpers / tiles, 1, most_pieces);
  const Index in_a_helper = blocks_for(tiles * pieces, helpers);
  const Index slices = (blocks_for(facts.k, plan.kernel->tile_k) - in_a_helper * handover_slices) /
                       (in_a_helper + pieces);
  if (slices < 2) return {};
  return {static_cast<unsigned>(tiles), static_cast<unsigned>(pieces),
          static_cast<int>(slices * plan.kernel->tile_k), nullptr};
}

Ring ring_of(const GemmFacts& facts, const DeviceFacts& device, const Plan& plan) {
  const GemmKernel& kernel = *plan.kernel;
  Ring ring{};
  for (size_t input = 0; input < 2; ++input) {
    // The swizzle repeats every 8 lines, and a pair halves a box.
    const int unit = kernel.is_k_major[input] ? 8 * plan.cluster_size() : kernel.tile_k;
    const int side = input == 0 ? kernel.tile_m : kernel.tile_n;
    const auto whole =
        static_cast<int>(rounded_up(std::min<Index>(facts.lines_of(input), side), unit));
    const auto edge = static_cast<int>(rounded_up((facts.lines_of(input) - 1) % side + 1, unit));
    // A few lines are not worth another tensor map, and f64 has the time.
    constexpr int least_spared = 32;
    ring.input_bytes[input] = whole * box_line_bytes;
    ring.edge_bytes[input] =
        (kernel.uses_wgmma() && whole - edge >= least_spared ? edge : whole) * box_line_bytes;
  }
  const int room = device.shared_bytes_for_each_of(plan.resident_blocks()) - kernel.epilogue_bytes -
                   overhang_of(kernel, ring.input_bytes);
  const Index rounds =
      blocks_for(tile_grid_of(facts, plan).computed * plan.splits * facts.batch_count,
                 clusters_in_wave(device, plan));
  const Index slices = blocks_for(plan.split_depth, kernel.tile_k) * rounds;
  const int fitting = std::min(room / (ring.input_bytes[0] + ring.input_bytes[1]), most_stages);
  ring.stages = static_cast<int>(std::max<Index>(std::min<Index>(fitting, slices), 2));
  return ring;
}

int shared_bytes_of(const GemmFacts& facts, const DeviceFacts& device, const Plan& plan) {
  const GemmKernel& kernel = *plan.kernel;
  if (kernel.method == Method::warpgroup) {
    const Ring ring = ring_of(facts, device, plan);
    return ring.stages * (ring.input_bytes[0] + ring.input_bytes[1]) + kernel.epilogue_bytes +
           overhang_of(kernel, ring.input_bytes);
  }
  const Index stages = std::min<Index>(kernel.stages, blocks_for(plan.split_depth, kernel.tile_k));
  return std::max(kernel.epilogue_bytes, static_cast<int>(stages) * kernel.stage_bytes);
}

ScratchOffsets scratch_offsets(const GemmFacts& facts, const DeviceFacts& device,
                               const Plan& plan) {
  if (!plan.borrows()) return {};
  const auto bytes_of = [](Index length, Index columns, int element_bytes) {
    return scratch_pitch(length, element_bytes) * columns * element_bytes;
  };
  const auto packed = [&](size_t input) {
    const Index lines = plan.packs[input] ? facts.lines_of(input) * facts.batch_count_of(input) : 0;
    return bytes_of(facts.k, lines, facts.inputs[input].element_bytes);
  };
  const Index sums = plan.splits > 1 ? bytes_of(facts.m, facts.n * facts.batch_count * plan.splits,
                                                facts.accumulator_bytes)
                                     : handover_bytes(facts, plan, tail_of(facts, device, plan));
  return offsets_of_areas<3>({packed(0), packed(1), sums});
}

bool has_short_pack(const GemmFacts& facts) {
  // That kernel counts its chunks in 31 bits, and a line has up to 16.
  const auto has_few_lines = [&](size_t input) {
    return facts.lines_of(input) <= (Index{1} << 26) / facts.batch_count_of(input);
  };
  return facts.k <= pack_side / 2 && has_few_lines(0) && has_few_lines(1);
}

bool reads_whole_chunks(const GemmFacts& facts) {
  // The host cannot see whether the pointers of an array are aligned, and TMA takes none either.
  const auto& [a, x] = facts.inputs;
  const Index length = chunk_bytes / a.element_bytes;
  return a.suits_tma && (a.is_k_major ? facts.k % length == 0 && x.is_k_major && x.suits_tma
                                      : facts.m % length == 0);
}

int log2_of_reduction_sharers(Index chunks, Index splits, const DeviceFacts& device) {
  const Index enough_threads = Index{512} * device.multiprocessors;
  int log2 = 0;
  while (log2 < 5 && 8 << log2 <= splits && chunks << log2 < enough_threads) ++log2;
  return log2;
}

}  // namespace cublas_lazy::builtin
