// What the fake runtime that is built with a release's real headers tells the tests.
#pragma once

#include <map>
#include <string>

namespace cublas_lazy::test {

struct TypedRuntime {
  /// The meaning of the last call, in words that are the same for every release.
  std::string last_call;
  /// The bytes of each field of the structs that the last call read or wrote.
  std::map<std::string, std::string> fields;
};

/// Exported under this name, which the fakes' version script lets through.
extern "C" TypedRuntime* cudaFakeState();

}  // namespace cublas_lazy::test
