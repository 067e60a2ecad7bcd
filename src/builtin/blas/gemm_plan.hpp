// The ways in which a GEMM can be done on a card, and the choice among them. Nothing here calls the
// driver, and the same facts always give the same plan.
#pragma once

#include <optional>
#include <vector>

#include "src/builtin/blas/gemm_kernel.hpp"
#include "src/frontend/problems.hpp"

namespace cublas_lazy::builtin {

struct Card {
  Tier tier;
  int multiprocessors;
  int shared_bytes;     ///< The most that a block can have.
  Index scratch_bytes;  ///< How much memory a call may borrow.
};

struct MatrixFacts {
  int element_bytes;
  bool runs_along_k;
  bool is_aligned;    ///< Whether each stored column starts at a multiple of 16 bytes.
  bool suits_engine;  ///< Whether Hopper's copy engine can address it.
  bool is_shared;     ///< By all members of the batch.
};

struct GemmFacts {
  Numbers numbers;
  int sum_bytes;
  Index m;
  Index n;
  Index k;
  Index members;
  std::array<MatrixFacts, 2> inputs;
  MatrixFacts output;

  Index lines_of(size_t input) const { return input == 0 ? m : n; }
  Index members_of(size_t input) const { return inputs[input].is_shared ? 1 : members; }
};

struct Plan {
  const GemmKernel* kernel;
  std::array<bool, 2> packs;  ///< Whether A and B are first copied to aligned lines along k.
  Index parts;                ///< Into which the sums are split.
  Index part_depth;

  bool packs_any() const { return packs[0] || packs[1]; }
};

constexpr Index most_in_grid_y_or_z = 65535;

inline Index blocks_for(Index items, Index in_a_block) { return (items - 1) / in_a_block + 1; }

/// A leading dimension that keeps columns of this length aligned.
inline Index padded(Index length, int element_bytes) {
  return (length * element_bytes + 15) / 16 * 16 / element_bytes;
}

/// Where packed A, packed B and the partial sums lie in borrowed memory, and where they end.
std::array<Index, 4> scratch_offsets(const GemmFacts& facts, const Plan& plan);

int shared_bytes_of(const Plan& plan);

/// How many threads add up the parts of one element.
Index merge_sharers(const GemmFacts& facts, const Card& card, const Plan& plan);

/// How long the plan takes among other calls, in microseconds on the card that was measured.
double estimate(const GemmFacts& facts, const Card& card, const Plan& plan, const Speed& speed,
                const Overheads& costs);

/// Blocks that are placed while another kernel runs crowd on the multiprocessors that it left idle.
/// Unless they fill the card anyway, that costs a long kernel more than an early start saves.
bool gains_from_early_start(const GemmFacts& facts, const Card& card, const Plan& plan);

std::vector<Plan> all_plans(const GemmFacts& facts, const Card& card);

/// None if C has more tiles than any grid holds.
std::optional<Plan> best_plan(const GemmFacts& facts, const Card& card);

}  // namespace cublas_lazy::builtin
