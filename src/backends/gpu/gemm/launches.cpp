// Carries out a plan: packs the inputs if it says so, multiplies, and reduces a split-K.
#include "loader/base/text.hpp"
#include "src/backends/gpu/gemm/call.hpp"
#include "src/backends/gpu/gemm/geometry.hpp"
#include "src/backends/gpu/gemm/prefetch.hpp"
#include "src/backends/gpu/launch/driver_error.hpp"
#include "src/backends/gpu/launch/scratch.hpp"
#include "src/blas/ops/host_numbers.hpp"

namespace cublas_lazy::builtin {
namespace {

std::string reduction_kernel(const GemmFacts& facts) {
  // Of all inputs, fp8 has the most types for its epilogue.
  if (facts.is_fused)
    return concat("portable_fused_reduce_", facts.precision == Precision::i8    ? "i8"
                                            : facts.precision == Precision::f64 ? "f64"
                                                                                : "fp8");
  const char* accumulator = facts.precision == Precision::i8    ? "i8"
                            : facts.precision == Precision::f64 ? "f64"
                            : facts.accumulator_bytes == 4      ? "f32"
                            : facts.accumulator_bytes == 8      ? "c32"
                                                                : "c64";
  return concat("portable_split_k_reduce_", accumulator);
}

/// Matrices one after another, with aligned columns.
StoredBatch dense(void* data, Index rows, Index columns, Index batch_count, int element_bytes) {
  const Index leading_dimension = scratch_pitch(rows, element_bytes);
  const Index stride = batch_count > 1 ? leading_dimension * columns : 0;
  return {{data, leading_dimension, stride, false, true, false, 0},
          rows,
          columns,
          batch_count,
          element_bytes};
}

void launch_reduction(const Launcher& launcher, const Kernel& kernel, SplitKArguments arguments,
                      Index batch_count, int accumulator_bytes) {
  GemmArguments& product = arguments.product;
  product.tiles_down = Divisor::of(blocks_for(product.m * accumulator_bytes, chunk_bytes));
  const Index chunks = product.tiles_down.value * product.n;
  arguments.log2_of_sharers =
      log2_of_reduction_sharers(chunks * batch_count, arguments.splits, launcher.device());
  const Index blocks = blocks_for(chunks, vector_threads >> arguments.log2_of_sharers);
  for (; product.first_batch < batch_count; product.first_batch += most_in_grid_y_or_z) {
    const Index members = std::min(batch_count - product.first_batch, most_in_grid_y_or_z);
    launcher.launch(kernel, {{blocks, 1, members}, vector_threads}, &arguments);
  }
}

}  // namespace

GemmCall::Matrices GemmCall::as_multiplied(const Plan& plan, char* scratch,
                                           const ScratchOffsets& offsets) const {
  Matrices matrices = given_;
  for (const size_t input : {0U, 1U}) {
    if (!plan.packs[input]) continue;
    matrices[input] = dense(scratch + offsets[input], facts_.k, facts_.lines_of(input),
                            facts_.batch_count_of(input), given_[input].element_bytes);
    matrices[input].matrix.is_conjugated = given_[input].matrix.is_conjugated;
  }
  if (plan.splits > 1) {
    matrices[2] = dense(scratch + offsets[2], padded(facts_.m, facts_.accumulator_bytes), facts_.n,
                        facts_.batch_count * plan.splits, facts_.accumulator_bytes);
  }
  return matrices;
}

bool GemmCall::encode_output_maps(WarpgroupArguments& arguments, const GemmKernel& kernel,
                                  const StoredBatch& c, Specialisation how) const {
  arguments.has_map_of_c =
      kernel.uses_wgmma() && !how.is_fused && (how.is_regular || facts_.output.suits_tma);
  if (arguments.has_map_of_c && !encode_tensor_map(arguments.c, c, store_box_lines, false))
    return false;
  if (!how.has_aux || how.is_fused) return true;
  StoredBatch aux = c;
  const SideOperand& given = whole_.epilogue.aux;
  aux.matrix.data = given.data;
  if (facts_.n > 1) aux.matrix.leading_dimension = given.step;
  if (facts_.batch_count > 1) aux.matrix.batch_stride = given.batch_step;
  return encode_tensor_map(arguments.aux, aux, store_box_lines, false);
}

bool GemmCall::encode_input_maps(WarpgroupArguments& arguments, const Matrices& matrices) const {
  const bool rounds = facts_.precision == Precision::tf32 || facts_.precision == Precision::ctf32;
  const Ring& ring = arguments.ring;
  const auto encode_box = [&](TensorMap& map, size_t input, const StoredBatch& matrix, int bytes) {
    const Pairing halved_by = input == 0 ? Pairing::shares_a : Pairing::shares_b;
    const int lines =
        matrix.matrix.is_k_major ? bytes / box_line_bytes : box_line_bytes / matrix.element_bytes;
    return encode_tensor_map(map, matrix, arguments.pairing == halved_by ? lines / 2 : lines,
                             rounds);
  };
  const auto encode_input = [&](TensorMap& map, size_t input, const StoredBatch& matrix) {
    const bool has_edge_map =
        matrix.matrix.is_k_major && ring.edge_bytes[input] != ring.input_bytes[input];
    return encode_box(map, input, matrix, ring.input_bytes[input]) &&
           (!has_edge_map ||
            encode_box(arguments.edges[input], input, matrix, ring.edge_bytes[input]));
  };
  if (facts_.shape_of_a == ShapeOfA::symmetric) {
    StoredBatch mirror = matrices[0];
    mirror.matrix.is_k_major = !mirror.matrix.is_k_major;
    if (!encode_input(arguments.aux, 0, mirror)) return false;
  }
  return encode_input(arguments.a, 0, matrices[0]) && encode_input(arguments.b, 1, matrices[1]);
}

/// The order of the tiles, and what is fetched ahead of them.
void GemmCall::lay_out(GemmArguments& product, const Plan& plan) const {
  const GemmKernel& kernel = *plan.kernel;
  const TileGrid grid = tile_grid_of(facts_, plan);
  const Index rows = Index{kernel.tile_m} * (plan.pairing == Pairing::shares_b ? 2 : 1);
  const Index band_height =
      facts_.shape_of_a == ShapeOfA::triangular ? 1 : std::min({grid.down, 2048 / rows, Index{16}});
  product.tiles_down = Divisor::of(grid.down);
  product.tiles_across = Divisor::of(grid.across);
  product.order = {Divisor::of(grid.launched()), Divisor::of(band_height * grid.across),
                   Divisor::of(band_height), Divisor::of((grid.down - 1) % band_height + 1),
                   narrow((grid.down - 1) / band_height)};
  if (grid.counts_only_triangle) product.order.in_band = Divisor::of(grid.down + 1);
  product.batch_count = narrow(facts_.batch_count);
  product.splits = Divisor::of(plan.splits);
  product.split_depth = plan.split_depth;
  while (1 << product.log2_of_rows < kernel.tile_m) ++product.log2_of_rows;
  // With an alpha of 0, A and B need not exist.
  if (facts_.k == 0 || whole_.alpha.on_device != nullptr || blas::is_known_to_be(whole_.alpha, 0))
    return;
  // Other kernels start too late to gain, unless latency is most of their time.
  constexpr double longest_microseconds = 15;
  if (kernel.method != Method::warpgroup && time_of(plan) > longest_microseconds) return;
  // A grid that fills the device starts only as the one before it ends, and its first loads would
  // wait behind a long prefetch.
  const bool starts_late = plan.resident_blocks() == 1 && waves_of(facts_, device_, plan) > 0.9F;
  const Index bytes = device_.cache_bytes / (starts_late ? 100 : 12);
  for (const size_t input : {0U, 1U}) {
    if (!plan.packs[input]) product.prefetches[input] = prefetch_of(given_[input], plan, bytes);
  }
}

void GemmCall::multiply(const Kernel& kernel, const Plan& plan,
                        WarpgroupArguments& arguments) const {
  const GemmKernel& tile = *plan.kernel;
  GemmArguments& product = arguments.product;
  const Index tiles = product.order.all.value;
  const Index jobs = tiles * plan.splits * facts_.batch_count;
  Launcher::Shape shape{{tiles, plan.splits, 1},
                        tile.threads,
                        shared_bytes_of(facts_, device_, plan),
                        plan.cluster_size()};
  shape.most_on_a_multiprocessor = even_share_of(facts_, device_, plan);
  const auto launch_in_a_row = [&](Index blocks, const void* its_arguments) {
    product.prefetching_blocks = narrow(std::min<Index>(blocks, device_.multiprocessors));
    shape.blocks = {blocks, 1, 1};
    launcher_.launch(kernel, shape, its_arguments);
  };
  if (tile.shares_blocks())
    return launch_in_a_row(blocks_for(jobs, tile.tiles_in_block()), &product);
  if (tile.method == Method::warpgroup) {
    // Whole waves of fewer clusters take as long, and share more of L2.
    const Index wave = clusters_in_wave(device_, plan);
    const Index clusters = plan.shares_tail ? wave
                           : plan.resident_blocks() > 1 || facts_.shape_of_a == ShapeOfA::triangular
                               ? std::min(jobs, wave)
                               : blocks_for(jobs, blocks_for(jobs, wave));
    return launch_in_a_row(clusters * plan.cluster_size(), &arguments);
  }
  product.prefetching_blocks = narrow(std::min<Index>(jobs, device_.multiprocessors));
  for (; product.first_batch < facts_.batch_count; product.first_batch += shape.blocks[2]) {
    shape.blocks[2] = std::min(facts_.batch_count - product.first_batch, most_in_grid_y_or_z);
    launcher_.launch(kernel, shape, &product);
  }
}

void GemmCall::reduce(const Kernel& kernel, const Plan& plan, const GemmArguments& product,
                      const GemmMatrix& partial_sums) const {
  SplitKArguments arguments{product, partial_sums, narrow(plan.splits), 0};
  if (!facts_.is_fused)
    return launch_reduction(launcher_, kernel, arguments, facts_.batch_count,
                            facts_.accumulator_bytes);
  arguments.product.tiles_down = Divisor::of(blocks_for(facts_.m, reduced_patch_rows));
  const Index blocks = arguments.product.tiles_down.value * blocks_for(facts_.n, patch_columns);
  launcher_.launch(kernel, {{blocks, 1, facts_.batch_count}, fused_reduction_threads}, &arguments);
}

/// The fused epilogue leaves a column of them for each patch across D.
StoredBatch GemmCall::row_sums(const Plan& plan, char* memory) const {
  const Index width =
      plan.splits > 1 ? patch_columns : std::min(patch_columns, plan.kernel->tile_n);
  const Index length = fused_vector_bytes / facts_.accumulator_bytes;
  return dense(memory, rounded_up(facts_.m, length), blocks_for(facts_.n, width),
               facts_.batch_count, facts_.accumulator_bytes);
}

/// As the reduction of a product with one column, whose splits are those sums.
void GemmCall::add_up_bias_gradient(const Kernel& kernel, const StoredBatch& sums) const {
  const Epilogue& epilogue = whole_.epilogue;
  const Type real = sums.element_bytes == 8 ? Type::f64 : Type::f32;
  SplitKArguments arguments{{}, sums.matrix, narrow(sums.columns), 0};
  arguments.partial_sums.batch_stride = sums.matrix.leading_dimension;
  GemmArguments& total = arguments.product;
  total.m = facts_.m;
  total.n = total.k = 1;
  total.alpha = blas::constant(real, 1);
  total.beta = blas::constant(real, 0);
  total.c_storage = storage_of(epilogue.bias_type);
  total.c = {epilogue.bias.data, facts_.m, epilogue.bias.batch_step, false, false, false, 0};
  launch_reduction(launcher_, kernel, arguments, facts_.batch_count, facts_.accumulator_bytes);
}

void GemmCall::zero_amaxes() const {
  for (float* amax : {whole_.epilogue.d_amax, whole_.epilogue.aux_amax}) {
    if (amax != nullptr)
      check(driver::cuMemsetD8Async(amax, 0, sizeof *amax, queue_.stream),
            "an amax cannot be written");
  }
}

Index GemmCall::row_sums_bytes(const Plan& plan) const {
  if (!fusion_.has_bias_gradient()) return 0;
  const StoredBatch sums = row_sums(plan, nullptr);
  return sums.rows * sums.columns * sums.batch_count * sums.element_bytes;
}

Index GemmCall::scratch_bytes(const Plan& plan) const {
  return scratch_offsets(facts_, device_, plan).back() + row_sums_bytes(plan);
}

bool GemmCall::queue(const Plan& plan) const {
  const bool is_split = plan.splits > 1;
  // All are compiled first, so that a failure leaves nothing half done.
  const Kernel packer = plan.packs_any() ? load_packer() : Kernel{};
  const Specialisation how = fusion_.for_gemm(facts_, plan);
  const Kernel multiplier = launcher_.load(plan.kernel->name, plan.kernel->stage_bytes > 0, how);
  const Kernel reducer =
      is_split ? launcher_.load(reduction_kernel(facts_), false, fusion_.for_reduction())
               : Kernel{};
  const Kernel adder =
      fusion_.has_bias_gradient()
          ? launcher_.load(facts_.accumulator_bytes == 8 ? "portable_split_k_reduce_f64"
                                                         : "portable_split_k_reduce_f32")
          : Kernel{};
  const ScratchOffsets offsets = scratch_offsets(facts_, device_, plan);
  const Index bytes = offsets.back() + row_sums_bytes(plan);
  const Scratch scratch(launcher_.generation(), queue_, bytes);
  if (bytes > 0 && scratch.data() == nullptr) return false;

  GemmArguments whole = whole_;
  StoredBatch sums{};
  if (fusion_.has_bias_gradient()) {
    sums = row_sums(plan, scratch.data() + offsets.back());
    whole.epilogue.bias = {sums.matrix.data, sums.matrix.leading_dimension,
                           sums.matrix.batch_stride};
  }
  const Matrices matrices = as_multiplied(plan, scratch.data(), offsets);
  WarpgroupArguments arguments{};
  GemmArguments& product = arguments.product = whole;
  product.a = matrices[0].matrix;
  product.b = matrices[1].matrix;
  product.c = matrices[2].matrix;
  lay_out(product, plan);
  if (is_split) {
    // Partial sums stay whole: a complex alpha still needs their imaginary parts.
    product.c_storage = Storage::as_accumulator;
    product.has_real_diagonal = false;
  }
  if (plan.kernel->method == Method::warpgroup) {
    arguments.ring = ring_of(facts_, device_, plan);
    arguments.pairing = plan.pairing;
    arguments.tail = tail_of(facts_, device_, plan);
    if (plan.shares_tail) arguments.tail.memory = scratch.data() + offsets[2];
    if (!encode_output_maps(arguments, *plan.kernel, matrices[2], how) ||
        !encode_input_maps(arguments, matrices))
      return false;
  }

  zero_amaxes();
  if (plan.packs_any()) pack(packer, plan, matrices);
  multiply(multiplier, plan, arguments);
  if (is_split) reduce(reducer, plan, whole, product.c);
  if (fusion_.has_bias_gradient()) add_up_bias_gradient(adder, sums);
  return true;
}

}  // namespace cublas_lazy::builtin
