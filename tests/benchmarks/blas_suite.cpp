// The builtin routines other than GEMM beside cuBLAS, in device time: each call is replayed from a
// graph, on operands that are restored before it. Its summary is the table of docs/benchmarks.md.
//
//   blas_suite [--cublas-alone] [--benchmark_filter=...] [--benchmark_out=FILE]
#include <cublas_lazy/cublas_lazy.h>
#include <dlfcn.h>

#include <sstream>

#include "loader/base/text.hpp"
#include "tests/benchmarks/ratios.hpp"
#include "tests/benchmarks/side_by_side.hpp"
#include "tests/benchmarks/timed_operands.hpp"
#include "tests/routines/library.hpp"
#include "tests/routines/shapes.hpp"
#include "tests/support/machine.hpp"

namespace cublas_lazy::test {
namespace {

constexpr int rounds = 5;

struct Row {
  const char* group;
  const char* families;
  const char* sizes;
};

constexpr const char* level_3 = "m=4096 n=4096 k=4096";
constexpr const char* square = "m=8192 n=8192";
constexpr const char* banded = "m=262144 n=262144 k=64 kl=64 ku=64";
constexpr const char* factorisations =
    "getrfBatched getrsBatched getriBatched matinvBatched geqrfBatched gelsBatched trsmBatched "
    "gemvBatched";

constexpr Row rows[] = {
    {"level 1", "axpy scal copy swap rot rotm dot dotu nrm2 asum amax", "n=33554432"},
    {"level 1", "AxpyEx ScalEx DotEx Nrm2Ex RotEx", "n=67108864"},
    {"level 2", "gemv symv hemv spmv hpmv trmv tpmv trsv tpsv", square},
    {"level 2", "ger geru syr her syr2 her2 spr hpr spr2 hpr2", square},
    {"level 2", "gemv symv trmv tpmv trsv tpsv", "m=8192 n=8192 trans=1 uplo=1"},
    {"level 2", "gemv", "m=1048576 n=64"},
    {"level 2", "gemv", "m=1048576 n=64 trans=1"},
    {"level 2", "gemv", "m=64 n=1048576"},
    {"level 2", "gemv", "m=64 n=1048576 trans=1"},
    {"level 2", "gbmv sbmv hbmv tbmv", banded},
    {"level 2", "gbmv tbmv", "m=262144 n=262144 k=64 kl=64 ku=64 trans=1"},
    {"level 2", "gbmv sbmv tbmv", "m=262144 n=262144 k=2 kl=2 ku=2"},
    {"level 2", "tbsv", "n=16384 k=64"},
    {"matrix copies", "geam dgmm tpttr trttp", square},
    {"matrix copies", "geam dgmm", "m=8192 n=8192 transa=1 side=1"},
    {"level 3", "symm hemm syrk herk syr2k her2k syrkx herkx trmm trsm", level_3},
    {"level 3", "symm syrk trmm trsm", "m=4096 n=4096 k=4096 side=1 uplo=1 trans=1"},
    {"batched", factorisations, "m=4 n=4 nrhs=1 batchcount=65000"},
    {"batched", factorisations, "m=8 n=8 nrhs=8 batchcount=32768"},
    {"batched", factorisations, "m=16 n=16 nrhs=1 batchcount=16384"},
    {"batched", factorisations, "m=32 n=32 nrhs=32 batchcount=8192"},
    {"batched", factorisations, "m=64 n=64 nrhs=1 batchcount=2048"},
    {"batched", factorisations, "m=128 n=128 nrhs=16 batchcount=512"},
    {"batched", factorisations, "m=256 n=256 nrhs=4 batchcount=128"},
};

Case case_of(const Routine& routine, const Row& row) {
  Case values{{"mode", routine.takes_device_mode() ? 1 : 0}};
  for (const Parameter& parameter : routine.parameters) {
    const std::string& name = parameter.name;
    const bool is_vector_type =
        name == "xtype" || name == "ytype" || name == "resulttype" || name == "cstype";
    values[name] = starts_with(name, "inc") ? 1 : is_vector_type ? int{CUDA_R_16F} : 0;
  }
  std::istringstream sizes(row.sizes);
  for (std::string name; std::getline(sizes >> std::ws, name, '=');) sizes >> values[name];
  fit_strides(routine, values, 0);
  return values;
}

bool belongs_to(const Routine& routine, const Case& values, const std::string& family) {
  return routine.is({family}) && routine.has("handle") && !routine.is_xt() &&
         !ends_with(routine.name, "_64") && (family != "matinvBatched" || values.at("n") <= 32);
}

class Suite {
 public:
  Suite(void* cublas, bool has_ours)
      : stream_(new_stream()),
        sides_{Library(cublas, stream_), Library(has_ours ? nullptr : cublas, stream_)} {}

  void compare(benchmark::State& state, const Row& row, const std::string& family,
               const Routine& routine) {
    const Case values = case_of(routine, row);
    const std::vector<Word> words = operands_.arguments(routine, values);
    std::array<cudaGraphExec_t, 2> graphs{};
    for (const size_t side : {0U, 1U}) {
      graphs[side] = captured([&] { return sides_[side].call(routine, values, words); });
      if (graphs[side] == nullptr) return fail(state, "a call failed");
    }
    const auto [theirs, ours] =
        side_by_side(state, [&](size_t side) { return time(graphs[side]); });
    for (cudaGraphExec_t graph : graphs) cudaGraphExecDestroy(graph);
    if (cudaDeviceSynchronize() != cudaSuccess) return fail(state, "a kernel failed");
    state.counters = {{"cublas_us", theirs}, {"builtin_us", ours}, {"speed_ratio", theirs / ours}};
    const std::pair key(std::string(row.group), family);
    if (!contains(order_, key)) order_.push_back(key);
    by_family_[key].add(theirs / ours);
    by_family_[{row.group, ""}].add(theirs / ours);
  }

  void print_summary() {
    std::printf("\n| Group | Routine | Calls | Mean | Least |\n|---|---|---|---|---|\n");
    for (size_t index = 0; index < order_.size(); ++index) {
      const auto& [group, family] = order_[index];
      const bool is_last = index + 1 == order_.size() || order_[index + 1].first != group;
      for (const std::string& name : {family, std::string()}) {
        if (name.empty() && !is_last) continue;
        const Ratios& ratios = by_family_[{group, name}];
        std::printf("| %s | %s | %d | %.2f | %.2f |\n", group.c_str(),
                    name.empty() ? "all" : name.c_str(), ratios.count, ratios.mean(), ratios.least);
      }
    }
  }

 private:
  static cudaStream_t new_stream() {
    cudaStream_t stream = nullptr;
    cudaStreamCreate(&stream);
    return stream;
  }

  /// Null if the call fails. It is first made plainly, which loads its kernels.
  template <class Call>
  cudaGraphExec_t captured(Call call) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    if (call() != 0) return nullptr;
    cudaStreamBeginCapture(stream_, cudaStreamCaptureModeRelaxed);
    const int status = call();
    if (cudaStreamEndCapture(stream_, &graph) != cudaSuccess) return nullptr;
    if (status == 0) cudaGraphInstantiateWithFlags(&executable, graph, 0);
    cudaGraphDestroy(graph);
    return executable;
  }

  double time(cudaGraphExec_t graph) {
    std::array<cudaEvent_t, 2> events{};
    for (cudaEvent_t& event : events) cudaEventCreate(&event);
    operands_.restore(stream_);
    cudaEventRecord(events[0], stream_);
    cudaGraphLaunch(graph, stream_);
    cudaEventRecord(events[1], stream_);
    cudaEventSynchronize(events[1]);
    float milliseconds = 0;
    cudaEventElapsedTime(&milliseconds, events[0], events[1]);
    for (cudaEvent_t event : events) cudaEventDestroy(event);
    return milliseconds * 1e3;
  }

  cudaStream_t stream_;
  std::array<Library, 2> sides_;
  TimedOperands operands_;
  std::vector<std::pair<std::string, std::string>> order_;
  std::map<std::pair<std::string, std::string>, Ratios> by_family_;
};

}  // namespace
}  // namespace cublas_lazy::test

int main(int argc, char** argv) try {
  using namespace cublas_lazy::test;
  benchmark::Initialize(&argc, argv);
  if (const std::string lack = this_machine().lacks_memory(16); !lack.empty()) {
    std::printf("blas_suite: skipped: %s\n", lack.c_str());
    return 0;
  }
  cublas_lazy_set("CUBLAS_LAZY_BACKEND", "builtin");
  void* cublas = dlopen(CUBLAS_LAZY_OWN_CUBLAS, RTLD_NOW);
  if (cublas == nullptr) throw std::runtime_error(dlerror());
  Suite suite(cublas, argc == 1);
  const std::vector<Routine> routines = all_routines();
  for (const Row& row : rows) {
    std::istringstream families(row.families);
    for (std::string family; families >> family;) {
      for (const Routine& routine : routines) {
        if (!routine.is({family}) || !belongs_to(routine, case_of(routine, row), family)) continue;
        // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library keeps it.
        benchmark::RegisterBenchmark(
            (routine.name + " " + row.sizes).c_str(),
            [&, family](benchmark::State& state) { suite.compare(state, row, family, routine); })
            ->Iterations(rounds);
      }
    }
  }
  benchmark::RunSpecifiedBenchmarks();
  suite.print_summary();
  return exit_status;
} catch (const std::exception& error) {
  std::fprintf(stderr, "blas_suite: %s\n", error.what());
  return 1;
}
