#include "src/backends/gpu/launch/device_facts.hpp"

#include <algorithm>

namespace cublas_lazy::builtin {
namespace {

/// From the CUDA programming guide's table of throughputs, and the architectures' white papers.
struct Architecture {
  Version capability;
  int f32;
  int tensor_f16;
  int tensor_f64;  ///< 0 where it is no faster than the other f64 units.
};

/// Each row stands for the cards up to the next.
constexpr Architecture architectures[] = {{{3, 0}, 192, 0, 0},     {{5, 0}, 128, 0, 0},
                                          {{6, 0}, 64, 0, 0},      {{6, 1}, 128, 0, 0},
                                          {{7, 0}, 64, 512, 0},    {{8, 0}, 64, 1024, 64},
                                          {{8, 6}, 128, 512, 0},   {{9, 0}, 128, 2048, 128},
                                          {{10, 0}, 128, 2048, 0}, {{11, 0}, 128, 512, 0}};

int known_or(Index number, int otherwise) {
  return number > 0 ? static_cast<int>(number) : otherwise;
}

}  // namespace

Rates rates_of(const CardAttributes& card) {
  Architecture own = architectures[0];
  for (const Architecture& architecture : architectures) {
    if (architecture.capability <= card.capability) own = architecture;
  }
  const int f64 = std::max(own.f32 / known_or(card.f32_to_f64_ratio, 32), 1);
  // Memory transfers on both edges of its clock.
  const Index bytes_per_ms = Index{card.memory_kilohertz} * 2 * card.memory_bus_bits / 8;
  // A card whose f64 units are cut down has its f64 tensor cores cut down too.
  const bool has_fast_f64 = 4 * f64 >= own.f32;
  return {known_or(card.kilohertz / 1000, 1500),
          known_or(bytes_per_ms / 1'000'000, 500),
          own.f32,
          f64,
          std::max(own.tensor_f16, own.f32),
          std::max(has_fast_f64 ? own.tensor_f64 : 0, f64)};
}

}  // namespace cublas_lazy::builtin
