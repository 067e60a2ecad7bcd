// The builtin GEMM beside cuBLAS. Its summary is the table of docs/benchmarks.md.
//
//   gemm_suite [--in-cache] [--random=SEED | --small=SEED] [--benchmark_filter=...]
//              [--benchmark_out=FILE]
//
// --in-cache gives every call the same matrices. --random draws the shapes, and --small draws
// them up to 128³.
#include <map>

#include "loader/base/text.hpp"
#include "tests/benchmarks/ratios.hpp"
#include "tests/benchmarks/side_by_side.hpp"
#include "tests/gpu/real_cublas.hpp"
#include "tests/support/machine.hpp"
#include "tools/bench/gemm_bench.hpp"

namespace cublas_lazy::test {
namespace {

using namespace bench;

constexpr int rounds = 5;

struct Result {
  TimedGemm gemm;
  double ratio;
};

class Suite {
 public:
  explicit Suite(bool rotates) : rotates_(rotates) {
    if (bench_.handle() != nullptr)
      sides_ = {load_real_cublas(CUBLAS_DEFAULT_MATH), {bench_.handle()}};
  }

  bool can_run() const { return sides_[0].handle != nullptr; }
  void compare(benchmark::State& state, const TimedGemm& gemm);

  std::vector<Result> results;

 private:
  GemmBench bench_;
  std::array<GemmLibrary, 2> sides_;
  bool rotates_;
};

void Suite::compare(benchmark::State& state, const TimedGemm& gemm) {
  bench_.prepare(gemm, rotates_);
  const auto time = [&](size_t side, int calls) {
    const cublasComputeType_t compute = gemm.precision->types.compute;
    return bench_.time(
        [&](const blas::Gemm& problem) { return sides_[side].run(problem, compute) == 0; }, calls);
  };
  if (time(0, 1) < 0) return state.SkipWithError("skipped: cuBLAS does not take it");
  bool is_right = time(1, 1) > 0;
  const int calls = static_cast<int>(std::clamp(1500 / time(1, 1), 1.0, 100.0));
  std::array<int, 2> rounds_done{};
  const auto [theirs, ours] = side_by_side(state, [&](size_t side) {
    const bool is_checked = ++rounds_done[side] == rounds;
    if (is_checked) bench_.poison_results();
    const double microseconds = time(side, calls);
    is_right = is_right && microseconds > 0 && (!is_checked || bench_.last_result_is_right());
    return microseconds;
  });
  if (!is_right) return fail(state, "a result is wrong");
  results.push_back({gemm, theirs / ours});
  state.counters = {{"cublas_us", theirs},
                    {"builtin_us", ours},
                    {"cublas_TFLOPs", gemm.operations() / theirs / 1e6},
                    {"builtin_TFLOPs", gemm.operations() / ours / 1e6},
                    {"speed_ratio", theirs / ours}};
}

/// A row for each shape and a column for each type, in the order in which they ran.
void print_summary(const std::vector<Result>& results) {
  const std::string all = "all";
  std::vector<std::string> shapes, types;
  std::map<std::pair<std::string, std::string>, Ratios> cells;
  for (const auto& [gemm, ratio] : results) {
    const std::string shape = gemm.shape.name(), type = gemm.precision->name;
    if (!contains(shapes, shape)) shapes.push_back(shape);
    if (!contains(types, type)) types.push_back(type);
    for (const std::string& row : {shape, all}) {
      for (const std::string& column : {type, all}) cells[{row, column}].add(ratio);
    }
  }
  shapes.push_back(all);
  std::printf("\n| Shape |");
  for (const std::string& type : types) std::printf(" %s |", type.c_str());
  std::printf(" least |\n|---|---|");
  for (size_t column = 0; column < types.size(); ++column) std::printf("---|");
  for (const std::string& shape : shapes) {
    std::printf("\n| %s |", shape.c_str());
    for (const std::string& type : types) {
      const Ratios& cell = cells[{shape, type}];
      cell.count > 0 ? std::printf(" %.2f |", cell.mean()) : std::printf(" |");
    }
    std::printf(" %.2f |", cells[{shape, all}].least);
  }
  std::printf("\n\nThe geometric mean of %zu products is %.3f.\n", results.size(),
              cells[{all, all}].mean());
}

}  // namespace
}  // namespace cublas_lazy::test

int main(int argc, char** argv) {
  using namespace cublas_lazy::test;
  benchmark::Initialize(&argc, argv);
  std::vector<TimedGemm> gemms = standard_gemms();
  bool rotates = true;
  for (std::string_view option : std::vector<std::string_view>(argv + 1, argv + argc)) {
    if (option == "--in-cache") {
      rotates = false;
    } else if (cublas_lazy::consume(option, "--random=")) {
      gemms = random_gemms(300, static_cast<unsigned>(std::atoi(option.data())));
    } else if (cublas_lazy::consume(option, "--small=")) {
      gemms = small_gemms(100, static_cast<unsigned>(std::atoi(option.data())));
    } else {
      std::fprintf(stderr, "%s is no option; --in-cache, --random=SEED and --small=SEED are\n",
                   option.data());
      return 2;
    }
  }
  if (const std::string lack = this_machine().lacks_memory(6); !lack.empty()) {
    std::printf("gemm_suite: skipped: %s\n", lack.c_str());
    return 0;
  }
  Suite suite(rotates);
  if (!suite.can_run()) {
    std::fprintf(stderr, "gemm_suite: the builtin backend or %s does not start\n",
                 real_cublas_path);
    return 1;
  }
  cudaDeviceProp card{};
  cudaGetDeviceProperties(&card, 0);
  benchmark::AddCustomContext("card", card.name);
  for (const TimedGemm& gemm : gemms) {
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library keeps it.
    benchmark::RegisterBenchmark(gemm.name().c_str(), [&](benchmark::State& state) {
      suite.compare(state, gemm);
    })->Iterations(rounds);
  }
  benchmark::RunSpecifiedBenchmarks();
  if (!suite.results.empty()) print_summary(suite.results);
  return exit_status;
}
