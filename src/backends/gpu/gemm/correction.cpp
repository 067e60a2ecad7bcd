#include "src/backends/gpu/gemm/correction.hpp"

#include "src/backends/gpu/gemm/traits.hpp"

namespace cublas_lazy::builtin {
namespace {

template <size_t inputs, size_t outputs>
struct Layer {
  std::array<float, outputs> of(const std::array<float, inputs>& activations) const {
    std::array<float, outputs> sums = biases;
    for (size_t input = 0; input < inputs; ++input) {
      // A rectifier. What the first layer takes is never negative.
      if (activations[input] <= 0) continue;
      for (size_t output = 0; output < outputs; ++output)
        sums[output] += activations[input] * weights[input * outputs + output];
    }
    return sums;
  }

  std::array<float, outputs> biases;
  std::array<float, inputs * outputs> weights;
};

#include "src/backends/gpu/gemm/generated/gemm_corrections.inc"

/// Within what was timed, as a network is not to be trusted beyond that.
Traits above_least_timed(Traits traits) {
  for (size_t i = 0; i < traits.size(); ++i)
    traits[i] = std::clamp(traits[i], least_traits[i], greatest_traits[i]) - least_traits[i];
  return traits;
}

/// No trait tells of the other cases, so the network would mistake them for these.
bool is_like_those_timed(const GemmFacts& facts, const DeviceFacts& device, const Plan& plan) {
  const bool has_fast_f64 = device.rates.tensor_f64 > device.rates.f64;
  return device.tier == Tier::hopper && !facts.is_triangle &&
         facts.shape_of_a == ShapeOfA::general && (has_fast_f64 || !plan.kernel->is_f64());
}

}  // namespace

double corrected_time(const Times& times, const GemmFacts& facts, const DeviceFacts& device,
                      const Plan& plan) {
  if (!is_like_those_timed(facts, device, plan)) return times.total();
  const Traits traits = above_least_timed(traits_of(facts, device, plan, times));
  constexpr double most_trusted = 0.5;
  const double log_of_factor = std::clamp<double>(layer_2.of(layer_1.of(layer_0.of(traits)))[0],
                                                  -most_trusted, most_trusted);
  // Nearly exp, without libm.
  return times.total() * (2 + log_of_factor) / (2 - log_of_factor);
}

}  // namespace cublas_lazy::builtin
