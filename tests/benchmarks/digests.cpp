// Prints a hash of a 4096-cubed product for each type, computed by one of the workload plug-ins.
#include <cinttypes>
#include <cstdio>

#include "tests/benchmarks/workloads.hpp"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const cublas_lazy::test::LoadedWorkload loaded = cublas_lazy::test::load_workload(argv[1]);
  if (loaded.functions == nullptr) {
    std::printf("not_loaded=%s\n", loaded.error.c_str());
    return 3;
  }
  for (const workload_type type : {WORKLOAD_F32, WORKLOAD_F16, WORKLOAD_F64}) {
    if (loaded.functions->prepare(type) == 0) return 1;
    const uint64_t before = loaded.functions->digest();
    if (loaded.functions->multiply(1) < 0 || loaded.functions->digest() == before) return 1;
    std::printf("digest=%016" PRIx64 "\n", loaded.functions->digest());
  }
  std::printf("install=%s\n", loaded.install.c_str());
}
