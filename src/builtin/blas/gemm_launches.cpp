// Carries out a plan: packs the inputs if it says so, multiplies, and merges the parts of the sums.
#include "loader/text.hpp"
#include "src/builtin/blas/gemm_call.hpp"
#include "src/builtin/blas/workspace.hpp"

namespace cublas_lazy::builtin {
namespace {

unsigned narrow(Index count) { return static_cast<unsigned>(count); }

/// Packing only moves bytes, so one kernel serves all numbers of a size.
const char* pack_kernel(const GemmFacts& facts) {
  switch (facts.inputs[0].element_bytes) {
    case 1: return "tensor_pack_i8";
    case 2: return "tensor_pack_f16";
    case 4: return "tensor_pack_tf32";
    default: return "tensor_pack_ctf32";
  }
}

std::string merge_kernel(const GemmFacts& facts) {
  const char* sums = facts.numbers == Numbers::i8    ? "i8"
                     : facts.numbers == Numbers::f64 ? "f64"
                     : facts.sum_bytes == 4          ? "f32"
                     : facts.sum_bytes == 8          ? "c32"
                                                     : "c64";
  return concat("portable_merge_", sums);
}

/// Matrices one after another, with aligned columns.
StoredBatch dense(void* data, Index rows, Index columns, Index members, int element_bytes) {
  const Index leading_dimension = padded(rows, element_bytes);
  const Index stride = members > 1 ? leading_dimension * columns : 0;
  return {
      {data, leading_dimension, stride, false, true, false}, rows, columns, members, element_bytes};
}

}  // namespace

GemmCall::Matrices GemmCall::as_multiplied(const Plan& plan, char* scratch) const {
  Matrices matrices = given_;
  if (scratch == nullptr) return matrices;
  const std::array<Index, 4> offsets = scratch_offsets(facts_, plan);
  for (const size_t input : {0U, 1U}) {
    if (!plan.packs[input]) continue;
    matrices[input] = dense(scratch + offsets[input], facts_.k, facts_.lines_of(input),
                            facts_.members_of(input), given_[input].element_bytes);
    matrices[input].matrix.is_conjugated = given_[input].matrix.is_conjugated;
  }
  if (plan.parts > 1) {
    matrices[2] = dense(scratch + offsets[2], padded(facts_.m, facts_.sum_bytes), facts_.n,
                        facts_.members * plan.parts, facts_.sum_bytes);
  }
  return matrices;
}

bool GemmCall::describe_to_engine(WarpgroupArguments& arguments, const Matrices& matrices) const {
  const bool rounds = facts_.numbers == Numbers::tf32 || facts_.numbers == Numbers::ctf32;
  const auto describe_input = [&](TensorMap& map, const StoredBatch& input) {
    return describe(map, input,
                    input.matrix.runs_along_k ? box_lines : box_line_bytes / input.element_bytes,
                    rounds);
  };
  arguments.has_map_of_c = (arguments.product.parts > 1 || facts_.output.suits_engine) &&
                           describe(arguments.c, matrices[2], output_box_lines, false);
  return describe_input(arguments.a, matrices[0]) && describe_input(arguments.b, matrices[1]);
}

void GemmCall::pack(const Kernel& kernel, const Plan& plan, const Matrices& packed) const {
  PackArguments arguments{whole_, {}};
  Index all_blocks = 0;
  for (const size_t input : {0U, 1U}) {
    if (!plan.packs[input]) continue;
    const StoredBatch& to = packed[input];
    const Index blocks = blocks_for(to.columns, pack_side) * blocks_for(to.rows, pack_side);
    arguments.jobs[input] = {given_[input].matrix, to.matrix, to.columns, narrow(to.members),
                             narrow(blocks)};
    all_blocks += blocks * to.members;
  }
  launcher_.launch(kernel, {{all_blocks, 1, 1}, vector_threads}, &arguments);
}

void GemmCall::multiply(const Kernel& kernel, const Plan& plan,
                        WarpgroupArguments& arguments) const {
  const GemmKernel& tile = *plan.kernel;
  GemmArguments& product = arguments.product;
  product.tiles_down = narrow(blocks_for(facts_.m, tile.rows));
  product.tiles_across = narrow(blocks_for(facts_.n, Index{tile.columns} * tile.cluster));
  const Index tiles = Index{product.tiles_down} * product.tiles_across;
  Launcher::Shape shape{{tiles, plan.parts, 1}, tile.threads, shared_bytes_of(plan), tile.cluster};
  shape.may_start_early = gains_from_early_start(facts_, card_, plan);
  product.members = narrow(facts_.members);
  if (tile.method == Method::direct) {
    shape.blocks = {blocks_for(tiles * facts_.members, tile.threads / tile.depth), 1, 1};
    return launcher_.launch(kernel, shape, &product);
  }
  if (tile.method == Method::warpgroup) {
    const Index at_once = std::max(card_.multiprocessors * tile.resident / tile.cluster, 1);
    shape.blocks = {std::min(tiles * plan.parts * facts_.members, at_once) * tile.cluster, 1, 1};
    return launcher_.launch(kernel, shape, &arguments);
  }
  for (; product.first_member < facts_.members; product.first_member += shape.blocks[2]) {
    shape.blocks[2] = std::min(facts_.members - product.first_member, most_in_grid_y_or_z);
    launcher_.launch(kernel, shape, &product);
  }
}

void GemmCall::merge(const Kernel& kernel, const Plan& plan, const GemmMatrix& partial_sums) const {
  const Index sharers = merge_sharers(facts_, card_, plan);
  const MergeArguments arguments{whole_, partial_sums, narrow(plan.parts), narrow(sharers)};
  const Index blocks = blocks_for(facts_.m * facts_.n, vector_threads / sharers);
  launcher_.launch(kernel, {{blocks, 1, facts_.members}, vector_threads}, &arguments);
}

bool GemmCall::queue(const Plan& plan) const {
  const bool is_split = plan.parts > 1;
  // All are compiled first, so that a failure leaves nothing half done.
  const Kernel packer = plan.packs_any() ? launcher_.load(pack_kernel(facts_)) : Kernel{};
  const Kernel multiplier = launcher_.load(plan.kernel->name);
  const Kernel merger = is_split ? launcher_.load(merge_kernel(facts_)) : Kernel{};
  const Index bytes = plan.packs_any() || is_split ? scratch_offsets(facts_, plan).back() : 0;
  const Borrowed scratch(state_, launcher_.life().device, bytes);
  if (bytes > 0 && scratch.data() == nullptr) return false;

  const Matrices matrices = as_multiplied(plan, scratch.data());
  WarpgroupArguments arguments{};
  GemmArguments& product = arguments.product = whole_;
  product.a = matrices[0].matrix;
  product.b = matrices[1].matrix;
  product.c = matrices[2].matrix;
  product.parts = narrow(plan.parts);
  product.part_depth = plan.part_depth;
  if (is_split) product.c_storage = Storage::as_sum;
  if (plan.kernel->method == Method::warpgroup && !describe_to_engine(arguments, matrices))
    return false;

  if (plan.packs_any()) pack(packer, plan, matrices);
  multiply(multiplier, plan, arguments);
  if (is_split) merge(merger, plan, product.c);
  return true;
}

}  // namespace cublas_lazy::builtin
