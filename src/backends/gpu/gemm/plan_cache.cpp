#include "src/backends/gpu/gemm/plan_cache.hpp"

#include <cstdint>
#include <memory>

#include "loader/os/published.hpp"
#include "loader/os/threads.hpp"

namespace cublas_lazy::builtin {
namespace {

using Key = std::array<Index, 17>;

struct Entry {
  Key key;
  std::optional<Plan> plan;
};

constexpr int slot_bits = 9;

struct Cache {
  os::Mutex mutex;
  std::array<Entry, size_t{1} << slot_bits> slots;
};

Published<Cache> published_cache;

// The bindings stop compiling when a struct gains a member that the key would leave out.
Index as_number(const MatrixFacts& matrix) {
  const auto& [element_bytes, is_k_major, is_aligned, suits_tma, is_shared, alignment] = matrix;
  Index number = alignment << 8 | element_bytes;
  for (const bool flag : {is_k_major, is_aligned, suits_tma, is_shared})
    number = 2 * number + (flag ? 1 : 0);
  return number;
}

Key key_of(const GemmFacts& facts, const DeviceFacts& device) {
  const auto& [precision, accumulator_bytes, m, n, k, batch_count, inputs, output, is_triangle,
               is_fused, promotes_sums, stores_directly, shape_of_a, may_read_output] = facts;
  const auto& [tier, multiprocessors, shared_bytes, scratch_bytes, cache_bytes, rates] = device;
  const auto& [megahertz, memory_bytes_per_ns, f32, f64, tensor_f16, tensor_f64] = rates;
  return {static_cast<Index>(precision),
          accumulator_bytes,
          m,
          n,
          k,
          batch_count,
          as_number(inputs[0]),
          as_number(inputs[1]),
          as_number(output),
          (is_triangle ? 1 : 0) + (is_fused ? 2 : 0) + (promotes_sums ? 4 : 0) +
              (stores_directly ? 8 : 0) + (may_read_output ? 16 : 0) +
              32 * static_cast<Index>(shape_of_a),
          static_cast<Index>(tier),
          multiprocessors,
          shared_bytes,
          scratch_bytes,
          cache_bytes,
          Index{megahertz} << 32 | memory_bytes_per_ns,
          Index{f32} << 48 | Index{f64} << 32 | tensor_f16 << 16 | tensor_f64};
}

size_t slot_of(const Key& key) {
  constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  uint64_t hash = 0;
  for (const Index number : key) hash = (hash + static_cast<uint64_t>(number)) * golden_ratio;
  return hash >> (64 - slot_bits);
}

}  // namespace

std::optional<Plan> cached_best_plan(const GemmFacts& facts, const DeviceFacts& device) {
  const Key key = key_of(facts, device);
  Cache& cache = published_cache.get_or_make([] { return std::make_unique<Cache>(); });
  const std::lock_guard lock(cache.mutex);
  Entry& entry = cache.slots[slot_of(key)];
  if (entry.key != key) entry = {key, best_plan(facts, device)};
  return entry.plan;
}

}  // namespace cublas_lazy::builtin
