// Copies a GEMM's inputs to the layout that its plan needs.
#include "loader/base/text.hpp"
#include "src/backends/gpu/gemm/call.hpp"

namespace cublas_lazy::builtin {
namespace {

/// Packing only moves bytes, so one kernel serves all types of a size that have the same alpha.
const char* type_packed_as(const GemmFacts& facts) {
  switch (facts.inputs[0].element_bytes) {
    case 1: return "i8";
    case 2: return facts.precision == Precision::ci8 ? "ci8" : "f16";
    case 4: return "tf32";
    default: return facts.precision == Precision::f64 ? "f64" : "ctf32";
  }
}

}  // namespace

Kernel GemmCall::load_packer() const {
  return launcher_.load(concat(has_short_pack(facts_) ? "portable_short_pack_" : "portable_pack_",
                               type_packed_as(facts_)));
}

PackArguments GemmCall::packing_into(
    const std::array<std::optional<StoredBatch>, 2>& places) const {
  const Index along_k = blocks_for(facts_.k, pack_side);
  PackArguments arguments{whole_, {}, Divisor::of(along_k)};
  for (const size_t input : {0U, 1U}) {
    const std::optional<StoredBatch>& to = places[input];
    if (!to) continue;
    const Index blocks = blocks_for(to->columns, pack_side) * along_k;
    arguments.jobs[input] = {given_[input].matrix, to->matrix, to->columns, narrow(to->batch_count),
                             Divisor::of(blocks)};
  }
  return arguments;
}

void GemmCall::pack_short(const Kernel& kernel, const Plan& plan, const Matrices& packed) const {
  const Index chunks_in_line = blocks_for(facts_.k * given_[0].element_bytes, chunk_bytes);
  ShortPackArguments arguments{whole_, {}, Divisor::of(chunks_in_line)};
  Index all_blocks = 0;
  for (const size_t input : {0U, 1U}) {
    if (!plan.packs[input]) continue;
    const StoredBatch& to = packed[input];
    const Index chunks = chunks_in_line * to.columns * to.batch_count;
    const Index blocks = blocks_for(chunks, vector_threads);
    arguments.jobs[input] = {given_[input].matrix, to.matrix.data, Divisor::of(to.columns),
                             narrow(chunks), narrow(blocks)};
    all_blocks += blocks;
  }
  launcher_.launch(kernel, {{all_blocks, 1, 1}, vector_threads}, &arguments);
}

void GemmCall::pack(const Kernel& kernel, const Plan& plan, const Matrices& packed) const {
  if (has_short_pack(facts_)) return pack_short(kernel, plan, packed);
  const auto place_of = [&](size_t input) {
    return plan.packs[input] ? std::optional(packed[input]) : std::nullopt;
  };
  const PackArguments arguments = packing_into({place_of(0), place_of(1)});
  launcher_.launch(kernel, {{blocks_of(arguments), 1, 1}, vector_threads}, &arguments);
}

}  // namespace cublas_lazy::builtin
