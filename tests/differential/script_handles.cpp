// The cuBLAS functions that are no routine, and where a reduction's result may go.
#include <cublasLt.h>

#include "tests/differential/script.hpp"

// The legacy header cannot be included beside cublas_v2.h.
extern "C" {
cublasStatus_t cublasInit();
cublasStatus_t cublasShutdown();
cublasStatus_t cublasGetError();
cublasStatus_t cublasAlloc(int count, int element_size, void** memory);
cublasStatus_t cublasFree(void* memory);
cublasStatus_t cublasSetKernelStream(cudaStream_t stream);
}

namespace cublas_lazy::test {
namespace {

/// Sets each value, and reads back what holds then.
template <class Value>
void try_values(Script& script, const std::string& name, cublasHandle_t handle,
                cublasStatus_t (*set)(cublasHandle_t, Value),
                cublasStatus_t (*get)(cublasHandle_t, Value*), std::initializer_list<int> numbers) {
  Value initial{};
  Value value{};
  script.check(concat("cublasGet", name, "()"), [&] { return get(handle, &initial); });
  script.note(concat("the initial ", name), std::to_string(initial));
  for (const int number : numbers) {
    set(handle, initial);
    script.watch(concat("cublasSet", name, "(", number, ")"),
                 [&] { return set(handle, static_cast<Value>(number)); });
    get(handle, &value);
    script.note(concat(name, " after ", number), std::to_string(value));
  }
  set(handle, initial);
  script.check(concat("cublasSet", name, "(no handle)"), [&] { return set(nullptr, initial); });
  script.check(concat("cublasGet", name, "(no handle)"), [&] { return get(nullptr, &value); });
  script.check(concat("cublasGet", name, "(no output)"), [&] { return get(handle, nullptr); });
}

void try_settings(Script& script, cublasHandle_t handle) {
#define TRY(name, ...) \
  try_values(script, #name, handle, cublasSet##name, cublasGet##name, {__VA_ARGS__})
  TRY(PointerMode, -1, 1, 2);
  TRY(AtomicsMode, -1, 1, 2);
  TRY(MathMode, -1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 12, 13, 15, 16, 17, 18, 19, 20, 28, 31, 32);
  TRY(SmCountTarget, -1, 1, 100000);
  try_values<cublasEmulationStrategy_t>(script, "EmulationStrategy", handle,
                                        cublasSetEmulationStrategy, cublasGetEmulationStrategy,
                                        {-1, 2, 3});
  TRY(EmulationSpecialValuesSupport, -1, 0, 3, 4, 65536);
  TRY(FixedPointEmulationMantissaControl, -1, 1, 2);
  TRY(FixedPointEmulationMaxMantissaBitCount, -1, 1, 100000);
  TRY(FixedPointEmulationMantissaBitOffset, -100000, 100000);
  int* pointer = nullptr;
  WATCH(cublasSetFixedPointEmulationMantissaBitCountPointer(handle, nullptr));
  WATCH(cublasGetFixedPointEmulationMantissaBitCountPointer(handle, &pointer));
}

void ask_versions(Script& script, cublasHandle_t handle) {
  int number = 0;
  size_t capacity = 0;
  WATCH(cublasGetVersion(handle, &number));
  NOTE(number);
  WATCH(cublasGetVersion(nullptr, &number));
  WATCH(cublasGetVersion(handle, nullptr));
  WATCH(cublasGetProperty(MAJOR_VERSION, &number));
  WATCH(cublasGetProperty(static_cast<libraryPropertyType>(3), &number));
  WATCH(cublasGetProperty(MAJOR_VERSION, nullptr));
  WATCH(cublasLtGetProperty(MINOR_VERSION, &number));
  NOTE(cublasLtGetVersion());
  NOTE(cublasGetCudartVersion());
  NOTE(cublasLtGetCudartVersion());
  WATCH(cublasLtHeuristicsCacheGetCapacity(&capacity));
  WATCH(cublasLtHeuristicsCacheSetCapacity(capacity));
  for (const auto status : {CUBLAS_STATUS_INVALID_VALUE, static_cast<cublasStatus_t>(2)}) {
    script.context = concat("status ", int{status});
    script.note("cublasGetStatusName()", cublasGetStatusName(status));
    script.note("cublasGetStatusString()", cublasGetStatusString(status));
    script.note("cublasLtGetStatusName()", cublasLtGetStatusName(status));
    script.note("cublasLtGetStatusString()", cublasLtGetStatusString(status));
  }
  script.context.clear();
}

void use_legacy_api(Script& script) {
  void* memory = nullptr;
  WATCH(cublasInit());
  WATCH(cublasSetKernelStream(nullptr));
  WATCH(cublasAlloc(0, 4, &memory));
  CHECK(cublasGetError());
  WATCH(cublasAlloc(4, -1, &memory));
  WATCH(cublasAlloc(4, 4, &memory));
  WATCH(cublasFree(memory));
  WATCH(cublasFree(nullptr));
  cublasGetError();
  WATCH(cublasShutdown());
}

}  // namespace

void script_handles(Script& script) {
  const MemoryKinds kinds;
  char* device = kinds.front().data;
  cublasHandle_t handle = nullptr;
  cudaStream_t stream = nullptr;
  WATCH(cublasCreate(&handle));
  try_settings(script, handle);
  ask_versions(script, handle);
  WATCH(cublasSetWorkspace(handle, device, 4096));
  WATCH(cublasSetWorkspace(handle, device + 16, 4096));
  WATCH(cublasSetWorkspace(handle, nullptr, 4096));
  WATCH(cublasSetWorkspace(handle, nullptr, 0));
  WATCH(cublasSetWorkspace(nullptr, device, 4096));
  WATCH(cublasSetStream(handle, nullptr));
  WATCH(cublasSetStream(nullptr, nullptr));
  WATCH(cublasGetStream(handle, &stream));
  WATCH(cublasGetStream(handle, nullptr));
  const auto* x = reinterpret_cast<const float*>(device + 256);
  for (const MemoryKind& kind : kinds) {
    auto* result = reinterpret_cast<float*>(kind.data);
    for (const auto mode : {CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE}) {
      if (&kind == (mode == CUBLAS_POINTER_MODE_HOST ? &kinds.front() : &kinds.back())) continue;
      script.context = concat(kind.name, ", mode ", int{mode});
      cublasSetPointerMode(handle, mode);
      WATCH(cublasSdot(handle, 500'000, x, 1, x, 1, result));
      WATCH(cublasSnrm2(handle, 8, x, 1, result));
      WATCH(cublasSasum(handle, 0, x, 1, result));
    }
  }
  script.context.clear();
  WATCH(cublasDestroy(handle));
  WATCH(cublasDestroy(nullptr));
  CHECK(cublasCreate(nullptr));
  use_legacy_api(script);
}

}  // namespace cublas_lazy::test
