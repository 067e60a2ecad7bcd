// The libFuzzer target for everything that reads untrusted bytes. `tools/test --fuzz` runs it.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "tests/fuzz/properties.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace cublas_lazy::test;
  constexpr size_t longest_fuzzed_setting = 512;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  std::string broken = broken_by_library_file(bytes) + broken_by_loader_cache(bytes);
  if (size <= longest_fuzzed_setting) broken += broken_by_setting(bytes);
  if (broken.empty()) return 0;
  std::fprintf(stderr, "broken property: %s\n", broken.c_str());
  std::abort();
}
