// How long `fleet` takes for many reports, and with how much memory. It is a program of its own,
// since a child's peak memory starts at its parent's.
#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "loader/base/text.hpp"
#include "tests/benchmarks/side_by_side.hpp"
#include "tests/support/command.hpp"
#include "tests/support/files.hpp"

namespace cublas_lazy::test {
namespace {

/// Of nodes with five toolkits each, and twelve pairs of driver and GPUs.
std::vector<nlohmann::ordered_json> sample_reports() {
  std::vector<std::string> path;
  for (const char* kit : {"13.0", "12.9", "12.4", "11.8", "11.2"}) path.push_back(fake_kit(kit));
  std::vector<nlohmann::ordered_json> reports;
  for (const char* driver : {"13000", "12040", "11070"}) {
    for (const char* gpus : {"9.0,9.0,9.0,9.0", "8.0,8.0", "7.0", ""}) {
      const Environment node{{"LD_LIBRARY_PATH", build_folder() / "fakes/driver"},
                             {"CUBLAS_LAZY_PATH", join(path, ":")},
                             {"FAKE_DRIVER_CUDA", driver},
                             {"FAKE_GPUS", gpus}};
      reports.push_back(nlohmann::ordered_json::parse(
          Command{built("cublas-lazy"), {"doctor", "--json"}, node}.run().out));
    }
  }
  return reports;
}

void fleet(benchmark::State& state) {
  const Scratch scratch;
  const auto count = static_cast<size_t>(state.range(0));
  std::vector<nlohmann::ordered_json> reports = sample_reports();
  std::ofstream file(scratch / "reports");
  for (size_t rank = 0; rank < count; ++rank) {
    nlohmann::ordered_json& report = reports[rank % reports.size()];
    report["host"] = concat("node", rank);
    report["writer"] = concat("node", rank, ":", report["pid"].dump());
    file << rank << ": " << report.dump() << "\n";
  }
  file.close();
  const Command command{built("cublas-lazy"),
                        {"fleet", "--program", built("example_sgemm"), scratch / "reports"},
                        {}};
  while (state.KeepRunning()) {
    if (command.run().out.find(concat(" of ", count, " nodes")) == std::string::npos)
      return fail(state, "reports were lost");
  }
  rusage children{};
  getrusage(RUSAGE_CHILDREN, &children);
  state.counters = {{"input_MB", static_cast<double>(fs::file_size(scratch / "reports")) / 1e6},
                    {"peak_MiB", static_cast<double>(children.ru_maxrss) / 1024}};
}

BENCHMARK(fleet)->Arg(1000)->Arg(10'000)->Arg(30'000)->Iterations(3)->UseRealTime()->Unit(
    benchmark::kMillisecond);

}  // namespace
}  // namespace cublas_lazy::test

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
  return cublas_lazy::test::exit_status;
}
