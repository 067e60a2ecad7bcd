// What the libFuzzer targets share. `tools/test --fuzz` runs them.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "tests/fuzz/properties.hpp"

namespace cublas_lazy::test {

inline void expect_to_hold(std::string (*broken_by)(std::string_view), const uint8_t* data,
                           size_t size) {
  const std::string broken = broken_by({reinterpret_cast<const char*>(data), size});
  if (broken.empty()) return;
  std::fprintf(stderr, "broken property: %s\n", broken.c_str());
  std::abort();
}

}  // namespace cublas_lazy::test
