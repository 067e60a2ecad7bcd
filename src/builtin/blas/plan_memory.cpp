#include "src/builtin/blas/plan_memory.hpp"

#include <cstdint>
#include <memory>
#include <mutex>

#include "loader/published.hpp"

namespace cublas_lazy::builtin {
namespace {

using Question = std::array<Index, 13>;

struct Answer {
  Question question;
  std::optional<Plan> plan;
};

constexpr int slot_bits = 9;

struct Memory {
  std::mutex mutex;
  std::array<Answer, size_t{1} << slot_bits> slots;
};

Published<Memory> published;

// The bindings stop compiling when a struct gains a member that the question would leave out.
Index as_number(const MatrixFacts& matrix) {
  const auto& [element_bytes, runs_along_k, is_aligned, suits_engine, is_shared] = matrix;
  Index number = element_bytes;
  for (const bool flag : {runs_along_k, is_aligned, suits_engine, is_shared})
    number = 2 * number + (flag ? 1 : 0);
  return number;
}

Question question_of(const GemmFacts& facts, const Card& card) {
  const auto& [numbers, sum_bytes, m, n, k, members, inputs, output] = facts;
  const auto& [tier, multiprocessors, shared_bytes, scratch_bytes] = card;
  return {static_cast<Index>(numbers),
          sum_bytes,
          m,
          n,
          k,
          members,
          as_number(inputs[0]),
          as_number(inputs[1]),
          as_number(output),
          static_cast<Index>(tier),
          multiprocessors,
          shared_bytes,
          scratch_bytes};
}

size_t slot_of(const Question& question) {
  constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  uint64_t hash = 0;
  for (const Index number : question) hash = (hash + static_cast<uint64_t>(number)) * golden_ratio;
  return hash >> (64 - slot_bits);
}

}  // namespace

std::optional<Plan> remembered_best_plan(const GemmFacts& facts, const Card& card) {
  const Question question = question_of(facts, card);
  Memory& memory = published.get_or_make([] { return std::make_unique<Memory>(); });
  const std::lock_guard lock(memory.mutex);
  Answer& answer = memory.slots[slot_of(question)];
  if (answer.question != question) answer = {question, best_plan(facts, card)};
  return answer.plan;
}

}  // namespace cublas_lazy::builtin
