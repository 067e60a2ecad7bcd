#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <vector>

namespace cublas_lazy::test {

/// For main to return: a fault fails the run, as a skip does not.
inline int exit_status = 0;

inline void fail(benchmark::State& state, const char* fault) {
  exit_status = 1;
  state.SkipWithError(fault);
}

template <class Work>
double seconds_for(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values.empty() ? 0 : values[values.size() / 2];
}

/// The median of `measure(0)` and of `measure(1)`, taken in turns with the order alternating.
template <class Measure>
std::array<double, 2> side_by_side(benchmark::State& state, Measure measure) {
  std::array<std::vector<double>, 2> samples;
  while (state.KeepRunning()) {
    const size_t first = samples[0].size() % 2;
    for (const size_t side : {first, 1 - first}) samples[side].push_back(measure(side));
  }
  return {median(samples[0]), median(samples[1])};
}

}  // namespace cublas_lazy::test
