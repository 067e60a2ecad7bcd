// What a transcript program printed.
#pragma once

#include <string>
#include <vector>

namespace cublas_lazy::test {

struct Entry {
  std::string call;
  std::string outcome;

  std::string routine() const;
  /// The value in "name=value", or nothing.
  std::string argument(const std::string& name) const;

  static constexpr int crashed = -1;
  int status() const;
  bool changed_an_output() const;
};

using Transcript = std::vector<Entry>;

Transcript parse_transcript(const std::string& printed);

/// One line for each routine, with its outcomes alone: the grid of arguments is seeded.
std::string record_of(const Transcript& transcript);

/// The recorded outcomes of the same calls. Throws if the grid is no longer the recorded one.
Transcript replay(const std::string& record, Transcript calls);

}  // namespace cublas_lazy::test
