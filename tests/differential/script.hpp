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

  void note(const std::string& text, const std::string& value) const;

  /// Precedes the text of each call, and tells apart those of a loop.
  std::string context;

  enum class Pass { warming, timing, watching } pass = Pass::warming;

 private:
  std::vector<std::chrono::microseconds> patience_;
  size_t watched_ = 0;
};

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
void script_kernels(Script& script);
void script_handles(Script& script);

// In tests/kernels/transcribed.cu.
const void* idle_kernel();
const void* device_variable();  ///< Of 256 bytes.

}  // namespace cublas_lazy::test

// Each needs a Script named `script`.
#define WATCH(call) script.watch(#call, [&] { return static_cast<int>(call); })
#define CHECK(call) script.check(#call, [&] { return static_cast<int>(call); })
#define NOTE(value) script.note(#value, std::to_string(value))
