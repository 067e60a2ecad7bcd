// The builtin GEMM and Lt beside cuBLAS. tools/summarise-benchmarks makes tables of its output.
//
//   gemm_suite [--in-cache] [--random=SEED | --small=SEED] [--benchmark_filter=...]
//              [--benchmark_out=FILE]
//
// --in-cache gives every call the same matrices. --random draws the shapes, and --small draws
// them up to 128³.
#include <dlfcn.h>

#include "loader/base/text.hpp"
#include "tests/benchmarks/device_times.hpp"
#include "tests/benchmarks/timed_library.hpp"
#include "tests/support/machine.hpp"

namespace cublas_lazy::test {
namespace {

using namespace bench;

class Suite {
 public:
  Suite(void* cublas, bool rotates)
      : sides_{TimedLibrary(cublas, timer_), TimedLibrary(nullptr, timer_)}, rotates_(rotates) {
    describe_card(timer_);
  }

  void time(benchmark::State& state, const TimedGemm& gemm) {
    matrices_.prepare(gemm, rotates_);
    if (!sides_[0].prepare(gemm, matrices_) || time_one_call(0) < 0)
      return state.SkipWithError("skipped: cuBLAS does not take it");
    if (!sides_[1].prepare(gemm, matrices_)) return fail(state, "it is refused");
    matrices_.poison_results();
    if (time_one_call(1) < 0 || !matrices_.last_result_is_right())
      return fail(state, "a result is wrong");
    const auto calls = static_cast<int>(std::clamp(800 / time_one_call(1), 1.0, 40.0));
    const auto queue = [&](size_t side) {
      bool is_queued = true;
      for (int call = 0; call < calls; ++call) is_queued &= sides_[side].queue(matrices_);
      return is_queued;
    };
    if (!compare(state, timer_, {queue, [] {}, calls, gemm.bytes(), gemm.operations()}))
      fail(state, "a call failed");
  }

 private:
  double time_one_call(size_t side) {
    return timer_.time([&] { return sides_[side].queue(matrices_); });
  }

  StreamTimer timer_;
  GemmBench matrices_;
  std::array<TimedLibrary, 2> sides_;
  bool rotates_;
};

}  // namespace
}  // namespace cublas_lazy::test

int main(int argc, char** argv) try {
  using namespace cublas_lazy::test;
  benchmark::Initialize(&argc, argv);
  std::vector<TimedGemm> gemms = standard_gemms();
  for (const TimedGemm& gemm : special_gemms()) gemms.push_back(gemm);
  bool rotates = true;
  for (std::string_view option : std::vector<std::string_view>(argv + 1, argv + argc)) {
    if (option == "--in-cache") {
      rotates = false;
    } else if (cublas_lazy::consume(option, "--random=")) {
      gemms = random_gemms(100, static_cast<unsigned>(std::atoi(option.data())));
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
  void* cublas = dlopen(real_cublas_path, RTLD_NOW);
  if (cublas == nullptr) throw std::runtime_error(dlerror());
  Suite suite(cublas, rotates);
  for (const TimedGemm& gemm : gemms) {
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library keeps it.
    benchmark::RegisterBenchmark(gemm.name().c_str(), [&](benchmark::State& state) {
      suite.time(state, gemm);
    })->Iterations(timed_rounds);
  }
  benchmark::RunSpecifiedBenchmarks();
  return exit_status;
} catch (const std::exception& error) {
  std::fprintf(stderr, "gemm_suite: %s\n", error.what());
  return 1;
}
