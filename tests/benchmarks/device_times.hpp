// What the suites of the builtin backend measure for each row.
#pragma once

#include "tests/benchmarks/side_by_side.hpp"
#include "tools/bench/stream_timer.hpp"

namespace cublas_lazy::test {

constexpr int timed_rounds = 5;

/// Some calls that follow one another, each on operands of its own.
struct Series {
  /// Side 0 is cuBLAS.
  std::function<bool(size_t side)> queue;
  std::function<void()> restore_operands;
  int calls;
  double bytes;  ///< The fewest that one call moves.
  double operations;
};

/// Sets the row's counters. False after a failure.
inline bool compare(benchmark::State& state, const bench::StreamTimer& timer,
                    const Series& series) {
  std::array<bench::StreamTimer::Graph, 2> graphs;
  for (const size_t side : {0U, 1U})
    graphs[side] = timer.capture([&] { return series.queue(side); });
  std::array<std::vector<double>, 2> back_to_back;
  bool works = true;
  const auto of_one_call = [&](double microseconds) {
    works = works && microseconds > 0;
    return microseconds / series.calls;
  };
  const auto [theirs, ours] = side_by_side(state, [&](size_t side) {
    // The host's share of a long call is too small to need a median.
    if (std::vector<double>& times = back_to_back[side]; times.empty() || times[0] < 500) {
      series.restore_operands();
      times.push_back(of_one_call(timer.time([&] { return series.queue(side); })));
    }
    series.restore_operands();
    return of_one_call(timer.replay(graphs[side]));
  });
  state.counters = {{"cublas_us", theirs},
                    {"builtin_us", ours},
                    {"speed_ratio", theirs / ours},
                    {"cublas_back_to_back_us", median(back_to_back[0])},
                    {"builtin_back_to_back_us", median(back_to_back[1])},
                    {"bytes", series.bytes},
                    {"operations", series.operations}};
  return works;
}

inline void describe_card(const bench::StreamTimer& timer) {
  cudaDeviceProp card{};
  cudaGetDeviceProperties(&card, 0);
  benchmark::AddCustomContext("card", card.name);
  benchmark::AddCustomContext("copied_bytes_per_us", std::to_string(timer.copy_rate()));
}

}  // namespace cublas_lazy::test
