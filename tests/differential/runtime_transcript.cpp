// Calls the runtime's functions and those of a cuBLAS handle, on every kind of memory and with
// wrong arguments too, and prints what each call did. Needs a GPU.
#include <cstdlib>

#include "tests/differential/script.hpp"

namespace cublas_lazy::test {
namespace {

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define DEFAULT_STREAM cudaStreamPerThread
#else
#define DEFAULT_STREAM cudaStreamLegacy
#endif

std::string outcome_of(const std::function<int()>& call) {
  int status = 0;
  if (fatal_signal_of([&] { status = call(); }) != 0) return "crash";
  return concat(status, ", last error ", int{cudaGetLastError()});
}

}  // namespace

void Script::watch(const std::string& text, const std::function<int()>& call) {
  std::string outcome;
  const auto observe = [&] { outcome = outcome_of(call); };
  cudaDeviceSynchronize();
  if (pass == Pass::warming) observe();
  if (pass == Pass::timing) patience_.push_back(patience_for(observe));
  if (pass != Pass::watching) return;
  const char* waiting = waiting_of(observe, DEFAULT_STREAM, patience_.at(watched_++));
  note(text, concat(outcome, ", ", waiting));
}

void Script::check(const std::string& text, const std::function<int()>& call) {
  note(text, outcome_of(call));
}

void Script::require(const std::string& text, bool holds) const {
  note(text, holds ? "holds" : concat("FAILS, last error ", int{cudaGetLastError()}));
}

void Script::note(const std::string& text, const std::string& value) const {
  if (pass == Pass::watching) print_case(context.empty() ? text : context + ": " + text, value);
}

MemoryKinds::MemoryKinds()
    : vector{{"device", nullptr},
             {"managed", nullptr},
             {"pinned", nullptr},
             {"registered", static_cast<char*>(std::aligned_alloc(4096, kind_bytes))},
             {"pageable", static_cast<char*>(std::calloc(kind_bytes, 1))}} {
  const auto place = [&](size_t index) { return reinterpret_cast<void**>(&at(index).data); };
  cudaMalloc(place(0), kind_bytes);
  cudaMallocManaged(place(1), kind_bytes);
  cudaMallocHost(place(2), kind_bytes);
  cudaHostRegister(*place(3), kind_bytes, 0);
}

MemoryKinds::~MemoryKinds() {
  cudaFree((*this)[0].data);
  cudaFree((*this)[1].data);
  cudaFreeHost((*this)[2].data);
  cudaHostUnregister((*this)[3].data);
  std::free((*this)[3].data);
  std::free((*this)[4].data);
}

}  // namespace cublas_lazy::test

int main(int argc, char** /*argv*/) {
  using namespace cublas_lazy::test;
  if (argc > 1) return serve_ipc();
  Script script;
  for (const auto pass : {Script::Pass::warming, Script::Pass::timing, Script::Pass::watching}) {
    script.pass = pass;
    for (auto* part : {script_copies, script_memory, script_devices, script_streams, script_graphs,
                       script_kernels, script_handles, script_graph_nodes, script_arrays,
                       script_sharing, script_libraries}) {
      script.context.clear();
      part(script);
    }
  }
  CHECK(cudaDeviceReset());
}
