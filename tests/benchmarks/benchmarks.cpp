// cublas_lazy beside direct linking. Each comparison alternates the two within one run, and reports
// medians: that cancels drift in clocks and temperature.
//
//   benchmarks [KIT] [--benchmark_filter=...]
#include <benchmark/benchmark.h>
#include <spawn.h>
#include <sys/wait.h>

#include <chrono>
#include <cstdlib>

#include "loader/base/text.hpp"
#include "loader/discover/discover.hpp"
#include "loader/select/select.hpp"
#include "tests/benchmarks/side_by_side.hpp"
#include "tests/benchmarks/workloads.hpp"
#include "tests/support/files.hpp"
#include "tests/support/machine.hpp"

namespace cublas_lazy::test {
namespace {

LoadedWorkload direct;
LoadedWorkload lazy;

const workload& workload_of(size_t side) { return *(side == 0 ? direct : lazy).functions; }

void forwarded_call(benchmark::State& state, workload_call call) {
  constexpr long count = 100'000;
  if (direct.functions == nullptr) return state.SkipWithError(("skipped: " + direct.error).c_str());
  if (workload_of(0).repeat(call, 1) == 0) return state.SkipWithError("skipped: no GPU");
  if (workload_of(1).repeat(call, 1) == 0)
    return fail(state, "the call failed through cublas_lazy");
  const auto [theirs, ours] = side_by_side(state, [&](size_t side) {
    return seconds_for([&] { workload_of(side).repeat(call, count); });
  });
  state.counters = {{"direct_ns", theirs / count * 1e9},
                    {"lazy_ns", ours / count * 1e9},
                    {"cost_ratio", ours / theirs}};
}

void gemm_4096(benchmark::State& state, workload_type type) {
  constexpr int runs = 10;
  if (direct.functions == nullptr) return state.SkipWithError(("skipped: " + direct.error).c_str());
  if (workload_of(0).prepare(type) == 0) return state.SkipWithError("skipped: no GPU");
  if (workload_of(1).prepare(type) == 0 || workload_of(0).multiply(runs) < 0 ||
      workload_of(1).multiply(runs) < 0 || workload_of(0).digest() != workload_of(1).digest()) {
    return fail(state, "the results differ");
  }
  const auto [theirs, ours] =
      side_by_side(state, [&](size_t side) { return workload_of(side).multiply(runs); });
  const double tera_operations = 2e-12 * runs * WORKLOAD_SIZE * WORKLOAD_SIZE * WORKLOAD_SIZE;
  state.counters = {{"direct_TFLOPs", tera_operations / theirs},
                    {"lazy_TFLOPs", tera_operations / ours},
                    {"speed_ratio", theirs / ours}};
}

/// From spawn to a program's last result: cuBLAS linked directly, beside the builtin backend.
void start(benchmark::State& state, const std::string& program, bool is_cache_warm) {
  const Scratch cache;
  Environment environment = inherited_environment();
  environment["CUBLAS_LAZY_BACKEND"] = "builtin";
  environment["CUDA_CACHE_PATH"] = cache.path();
  environment["CUDA_CACHE_DISABLE"] = is_cache_warm ? "0" : "1";
  const auto measure = [&](size_t side) {
    const std::chrono::duration<double> start = std::chrono::steady_clock::now().time_since_epoch();
    const Outcome outcome =
        Command{built(program + (side == 0 ? "_direct" : "_lazy")), {}, environment}.run();
    return outcome.exit_code == 0 ? std::stod(outcome["done"]) - start.count() : -1;
  };
  if (measure(0) < 0) return state.SkipWithError("skipped: no GPU");
  if (measure(1) < 0) return fail(state, "the builtin backend failed");
  const auto [theirs, ours] = side_by_side(state, measure);
  state.counters = {{"cublas_ms", theirs * 1e3}, {"builtin_ms", ours * 1e3}};
}

/// The fallback for cublasSgemm_64 beside cublasSgemm, both through cublas_lazy.
void gemm_through_64(benchmark::State& state, int size, int runs) {
  const workload& work = workload_of(1);
  if (this_machine().capability == 0) return state.SkipWithError("skipped: no GPU");
  if (work.prepare(WORKLOAD_F32) == 0) return fail(state, "the set-up failed");
  if (work.queue(size, 1, 1) == 0) return fail(state, "the call failed");
  const auto [narrow, wide] = side_by_side(state, [&](size_t side) {
    return seconds_for([&] { work.queue(size, runs, static_cast<int>(side)); });
  });
  state.counters = {{"32_bit_us", narrow / runs * 1e6},
                    {"64_bit_us", wide / runs * 1e6},
                    {"cost_ratio", wide / narrow}};
}

/// From spawn to exit, beside an empty program.
void time_idle(benchmark::State& state, const Command& command) {
  const std::array<Command, 2> commands{Command{built("idle_empty"), {}, inherited_environment()},
                                        command};
  std::array<double, 2> peak_kib{};
  for (const size_t side : {0U, 1U}) {
    Command measuring = commands[side];
    measuring.arguments.emplace_back("peak");
    if (!fs::exists(measuring.program))
      return state.SkipWithError("skipped: its kit is not fetched");
    const Outcome outcome = measuring.run();
    if (outcome.exit_code != 0) return fail(state, "the program failed");
    peak_kib[side] = std::stod(outcome["peak"]);
  }
  const auto [empty, linked] = side_by_side(state, [&](size_t side) {
    const std::vector<std::string> words = words_of(commands[side]);
    const std::vector<std::string> assignments = assignments_of(commands[side].environment);
    const std::vector<char*> arguments = pointers_to(words);
    const std::vector<char*> environment = pointers_to(assignments);
    return seconds_for([&] {
      pid_t child = 0;
      if (posix_spawn(&child, arguments[0], nullptr, nullptr, arguments.data(),
                      environment.data()) == 0)
        waitpid(child, nullptr, 0);
    });
  });
  state.counters = {{"empty_ms", empty * 1e3},
                    {"extra_ms", (linked - empty) * 1e3},
                    {"extra_MiB", (peak_kib[1] - peak_kib[0]) / 1024}};
}

void idle_process(benchmark::State& state, const char* name) {
  time_idle(state, {built(name), {}, inherited_environment()});
}

void idle_under_run(benchmark::State& state) {
  time_idle(state, {built("cublas-lazy"), {"run", built("idle_empty")}, inherited_environment()});
}

void idle_child_under_run(benchmark::State& state) {
  Environment environment = inherited_environment();
  environment["LD_AUDIT"] = build_folder() / "lib/cublas_lazy/auditor.so";
  time_idle(state, {built("idle_empty"), {}, environment});
}

/// Finding and judging every install, and reading the winners; all but the winner's dlopen.
void choose(benchmark::State& state, const std::vector<std::string>& path) {
  Facts start;
  start.caller.runtime_headers = {13, 0};
  start.settings.path = path;
  start.driver.cuda = {12, 4};
  start.driver.gpus = {{"", {8, 0}}};
  size_t candidates = 0;
  while (state.KeepRunning()) {
    Facts facts = start;
    const Process process = Process::current();
    Folders folders;
    discover(process, folders, facts);
    candidates = select_among_read(process, folders, facts).verdicts.size();
  }
  state.counters["candidates"] = static_cast<double>(candidates);
}

/// The fakes have the export tables of the releases that they stand for.
void choose_among_fakes(benchmark::State& state) {
  const std::array<const char*, 5> kits{"12.4", "13.0", "11.8", "12.9", "11.2"};
  const Scratch scratch;
  std::vector<std::string> path;
  path.reserve(static_cast<size_t>(state.range(0)));
  for (size_t index = 0; index < static_cast<size_t>(state.range(0)); ++index) {
    path.push_back(
        install_fake(kits[index % kits.size()], scratch / std::to_string(index) / "lib64")
            .parent_path());
  }
  choose(state, path);
  state.SetComplexityN(state.range(0));
}

/// The eight kits that the tests fetch, two fakes to make ten, and the automatic search on top.
void choose_among_ten_and_this_machine(benchmark::State& state) {
  if (!fs::exists(CUBLAS_LAZY_TEST_KITS))
    return state.SkipWithError("skipped: the real kits are not fetched");
  std::vector<std::string> path{fake_kit("12.4"), fake_kit("13.0"), "default"};
  for (const char* kit : {"10.1", "10.2", "11.2", "11.8", "12.4", "12.9", "13.0", "13.5"}) {
    path.push_back(fs::path(CUBLAS_LAZY_TEST_KITS) / kit);
  }
  choose(state, path);
}

BENCHMARK_CAPTURE(forwarded_call, cublasGetProperty, WORKLOAD_GET_PROPERTY)->Iterations(401);
BENCHMARK_CAPTURE(forwarded_call, cublasGetPointerMode, WORKLOAD_GET_POINTER_MODE)->Iterations(401);
BENCHMARK_CAPTURE(forwarded_call, cudaGetLastError, WORKLOAD_GET_LAST_ERROR)->Iterations(401);
BENCHMARK_CAPTURE(gemm_4096, f32, WORKLOAD_F32)->Iterations(41);
BENCHMARK_CAPTURE(gemm_4096, f16, WORKLOAD_F16)->Iterations(401);
BENCHMARK_CAPTURE(gemm_4096, f64, WORKLOAD_F64)->Iterations(41);
BENCHMARK_CAPTURE(start, first_result_warm, "first_result", true)->Iterations(5);
BENCHMARK_CAPTURE(start, first_result_cold, "first_result", false)->Iterations(3);
BENCHMARK_CAPTURE(start, mixed_gemms_warm, "mixed_gemms", true)->Iterations(5);
BENCHMARK_CAPTURE(start, mixed_gemms_cold, "mixed_gemms", false)->Iterations(3);
BENCHMARK_CAPTURE(gemm_through_64, 0, 0, 10'000)->Iterations(401);
BENCHMARK_CAPTURE(gemm_through_64, 16, 16, 200)->Iterations(1001);
BENCHMARK_CAPTURE(gemm_through_64, 256, 256, 200)->Iterations(401);
BENCHMARK_CAPTURE(gemm_through_64, 4096, 4096, 5)->Iterations(41);
BENCHMARK_CAPTURE(idle_process, static, "idle_static")->Iterations(1001);
BENCHMARK_CAPTURE(idle_process, shared, "idle_shared")->Iterations(1001);
BENCHMARK_CAPTURE(idle_process, direct, "idle_direct")->Iterations(11);
BENCHMARK(idle_under_run)->Iterations(1001);
BENCHMARK(idle_child_under_run)->Iterations(1001);
BENCHMARK(choose_among_fakes)
    ->Arg(1)
    ->Arg(10)
    ->Arg(30)
    ->Arg(100)
    ->Unit(benchmark::kMillisecond)
    ->Complexity();
BENCHMARK(choose_among_ten_and_this_machine)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace cublas_lazy::test

int main(int argc, char** argv) {
  using namespace cublas_lazy::test;
  benchmark::Initialize(&argc, argv);
  this_machine();
  direct = load_workload(argc > 1 ? argv[1] : "13.0");
  setenv("CUBLAS_LAZY_PATH", direct.install.c_str(), 1);
  setenv("CUBLAS_LAZY_DISABLE", "cublasSgemm_64", 1);
  lazy = load_workload("lazy");
  benchmark::AddCustomContext("kit", direct.install);
  benchmark::RunSpecifiedBenchmarks();
  return exit_status;
}
