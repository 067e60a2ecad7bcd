// A script of calls, written once and run three times: to warm up, to time each call, and then to
// see what each waits for.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <vector>

#include "loader/base/text.hpp"
#include "tests/differential/observe.hpp"

namespace cublas_lazy::test {

class Script {
 public:
  /// Transcribes a call's status, the last error that it leaves, and what it waits for.
  void watch(const std::string& text, const std::function<int()>& call);

  /// The same without the waiting, for calls among which no stream can be held up.
  void check(const std::string& text, const std::function<int()>& call);

  /// What must be so on any runtime. Two that agree on a failure would otherwise pass.
  void require(const std::string& text, bool holds) const;

  void note(const std::string& text, const std::string& value) const;

  /// Precedes the text of each call, and tells apart those of a loop.
  std::string context;

  enum class Pass { warming, timing, watching } pass = Pass::warming;

 private:
  std::vector<std::chrono::microseconds> patience_;
  size_t watched_ = 0;
};

constexpr auto in = cudaMemcpyHostToDevice;
constexpr auto out = cudaMemcpyDeviceToHost;
constexpr auto within = cudaMemcpyDeviceToDevice;

struct MemoryKind {
  const char* name;
  char* data;
};

constexpr size_t kind_bytes = size_t{4} << 20;

/// One buffer of each kind. They are freed with this.
struct MemoryKinds : std::vector<MemoryKind> {
  MemoryKinds();
  ~MemoryKinds();
  MemoryKinds(const MemoryKinds&) = delete;
  MemoryKinds& operator=(const MemoryKinds&) = delete;
};

void script_copies(Script& script);
void script_memory(Script& script);
void script_devices(Script& script);
void script_streams(Script& script);
void script_graphs(Script& script);
void script_graph_nodes(Script& script);
void script_arrays(Script& script);
void script_sharing(Script& script);
void script_libraries(Script& script);
void script_kernels(Script& script);
void script_handles(Script& script);

/// The other process of the script that shares memory.
int serve_ipc();

// In tests/kernels/transcribed.cu.
const void* idle_kernel();
const void* device_variable();  ///< Of 256 bytes.
const void* adding_kernel();
const void* sampling_kernel();
const void* fetching_kernel();
const void* painting_kernel();
const void* counting_kernel();
const void* marking_kernel();

template <class... Arguments>
cudaError_t launch(const void* kernel, Arguments... arguments) {
  void* addresses[] = {static_cast<void*>(&arguments)...};
  return cudaLaunchKernel(kernel, 1, 1, addresses, 0, nullptr);
}

/// After all work.
template <class Number>
Number read(const Number* on_device) {
  Number number{};
  cudaDeviceSynchronize();
  cudaMemcpy(&number, on_device, sizeof number, cudaMemcpyDefault);
  return number;
}

}  // namespace cublas_lazy::test

// Each needs a Script named `script`.
#define WATCH(call) script.watch(#call, [&] { return static_cast<int>(call); })
#define CHECK(...) script.check(#__VA_ARGS__, [&] { return static_cast<int>(__VA_ARGS__); })
#define HOLDS(...) script.require(#__VA_ARGS__, __VA_ARGS__)
#define WORKS(...) HOLDS((__VA_ARGS__) == cudaSuccess)
#define NOTE(value) script.note(#value, std::to_string(value))
