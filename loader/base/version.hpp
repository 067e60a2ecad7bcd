// Dotted version numbers: of libraries, toolkits, drivers and GPU capabilities.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <tuple>

namespace cublas_lazy {

struct Version {
  int major = 0;
  int minor = 0;
  int patch = 0;

  /// Zeroes all but the first `parts` numbers.
  constexpr Version truncated(int parts) const {
    return {major, parts > 1 ? minor : 0, parts > 2 ? patch : 0};
  }

  friend constexpr bool operator<(const Version& a, const Version& b) {
    return std::tie(a.major, a.minor, a.patch) < std::tie(b.major, b.minor, b.patch);
  }
  friend constexpr bool operator>(const Version& a, const Version& b) { return b < a; }
  friend constexpr bool operator<=(const Version& a, const Version& b) { return !(b < a); }
  friend constexpr bool operator>=(const Version& a, const Version& b) { return !(a < b); }
  friend constexpr bool operator==(const Version& a, const Version& b) { return a <= b && b <= a; }
  friend constexpr bool operator!=(const Version& a, const Version& b) { return !(a == b); }
};

struct ParsedVersion {
  Version version;
  int parts = 0;  ///< How many numbers were given, at most 3.
};

/// Reads one to four dotted numbers. A fourth, NVIDIA's build number, is dropped.
std::optional<ParsedVersion> parse_version(std::string_view text);

std::string to_string(const Version& version, int parts = 3);

/// 12.4.5 is 120405.
constexpr int to_decimal(const Version& version) {
  return version.major * 10000 + version.minor * 100 + version.patch;
}

/// Decodes CUDA's own form, in which 12040 is 12.4.
constexpr Version from_cuda_number(int number) { return {number / 1000, number % 1000 / 10, 0}; }
constexpr int to_cuda_number(const Version& version) {
  return version.major * 1000 + version.minor * 10;
}

}  // namespace cublas_lazy
