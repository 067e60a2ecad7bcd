// The builtin routines other than GEMM beside cuBLAS. tools/summarise-benchmarks makes tables of
// its output.
//
//   blas_suite [--benchmark_filter=...] [--benchmark_out=FILE]
#include <dlfcn.h>

#include <sstream>

#include "loader/base/text.hpp"
#include "tests/benchmarks/device_times.hpp"
#include "tests/benchmarks/timed_operands.hpp"
#include "tests/routines/library.hpp"
#include "tests/routines/shapes.hpp"
#include "tests/support/machine.hpp"

namespace cublas_lazy::test {
namespace {

struct Row {
  const char* group;
  const char* families;
  const char* sizes;
};

constexpr const char* level_3 = "m=4096 n=4096 k=4096";
constexpr const char* square = "m=8192 n=8192";
constexpr const char* banded = "m=262144 n=262144 k=64 kl=64 ku=64";
constexpr const char* of_vectors = "axpy scal copy swap rot rotm dot dotu nrm2 asum amax";
constexpr const char* of_level_3 = "symm hemm syrk herk syr2k her2k syrkx herkx trmm trsm";
constexpr const char* factorisations =
    "getrfBatched getrsBatched getriBatched matinvBatched geqrfBatched gelsBatched trsmBatched "
    "gemvBatched";

constexpr Row rows[] = {
    {"level 1", of_vectors, "n=33554432"},
    {"level 1", of_vectors, "n=1000000"},
    {"level 1", of_vectors, "n=20000"},
    {"level 1", "AxpyEx ScalEx DotEx Nrm2Ex RotEx", "n=67108864"},
    {"level 2", "gemv symv hemv spmv hpmv trmv tpmv trsv tpsv", square},
    {"level 2", "ger geru syr her syr2 her2 spr hpr spr2 hpr2", square},
    {"level 2", "gemv symv trmv tpmv trsv tpsv", "m=8192 n=8192 trans=1 uplo=1"},
    {"level 2", "gemv symv trmv trsv ger syr syr2", "m=2000 n=2000"},
    {"level 2", "gemv symv trmv trsv ger syr syr2", "m=300 n=300"},
    {"level 2", "gemv", "m=2000 n=2000 trans=1"},
    {"level 2", "gemv", "m=300 n=300 trans=1"},
    {"level 2", "gemv", "m=4097 n=3001"},
    {"level 2", "gemv", "m=4097 n=3001 trans=1"},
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
    {"matrix copies", "geam dgmm", "m=1500 n=1500"},
    {"matrix copies", "geam dgmm", "m=1500 n=1500 transa=1 side=1"},
    {"level 3", of_level_3, level_3},
    {"level 3", of_level_3, "m=1000 n=1000 k=1000"},
    {"level 3", of_level_3, "m=200 n=200 k=200"},
    {"level 3", "symm trmm trsm", "m=4096 n=64"},
    {"level 3", "syrk syr2k", "n=256 k=16384 trans=1"},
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
  explicit Suite(void* cublas)
      : sides_{Library(cublas, timer_.stream()), Library(nullptr, timer_.stream())} {
    for (const Library& side : sides_)
      side.set_workspace(timer_.workspace(), bench::workspace_bytes);
    describe_card(timer_);
  }

  void time(benchmark::State& state, const Row& row, const Routine& routine) {
    const Case values = case_of(routine, row);
    const std::vector<std::vector<Word>> calls = operands_.arguments(routine, values);
    const auto queue = [&](size_t side) {
      return std::all_of(calls.begin(), calls.end(), [&](const std::vector<Word>& words) {
        return sides_[side].call(routine, values, words) == 0;
      });
    };
    const Series series{queue, [&] { operands_.restore(timer_.stream()); },
                        static_cast<int>(calls.size()), operands_.moved_bytes(), 0};
    // The first calls load the kernels.
    if (!queue(0) || !queue(1) || !compare(state, timer_, series)) fail(state, "a call failed");
  }

 private:
  bench::StreamTimer timer_;
  std::array<Library, 2> sides_;
  TimedOperands operands_;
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
  void* cublas = dlopen(CUBLAS_LAZY_OWN_CUBLAS, RTLD_NOW);
  if (cublas == nullptr) throw std::runtime_error(dlerror());
  Suite suite(cublas);
  const std::vector<Routine> routines = all_routines();
  for (const Row& row : rows) {
    std::istringstream families(row.families);
    for (std::string family; families >> family;) {
      for (const Routine& routine : routines) {
        if (!routine.is({family}) || !belongs_to(routine, case_of(routine, row), family)) continue;
        // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library keeps it.
        benchmark::RegisterBenchmark(
            cublas_lazy::concat(row.group, "/", family, "/", routine.name, "/", row.sizes).c_str(),
            [&](benchmark::State& state) { suite.time(state, row, routine); })
            ->Iterations(timed_rounds);
      }
    }
  }
  benchmark::RunSpecifiedBenchmarks();
  return exit_status;
} catch (const std::exception& error) {
  std::fprintf(stderr, "blas_suite: %s\n", error.what());
  return 1;
}
