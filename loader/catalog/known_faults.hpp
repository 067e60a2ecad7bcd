// The wrong results that NVIDIA's release notes list for cuBLAS.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "loader/base/version.hpp"

namespace cublas_lazy {

// In the order of the table's columns.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding)
struct KnownFault {
  struct Cards {
    Version least;
    Version greatest;
  };

  const char* id;  ///< NVIDIA's number, or empty.
  const char* what;
  /// Where the notes do not say, the first release that has the feature.
  Version first;
  bool is_first_stated;
  /// Each mends its own minor release, and the last one all later releases. None if it is open.
  std::array<Version, 5> fixes;
  std::array<Cards, 2> cards;  ///< By capability.
  /// Whether the automatic search prefers a patched release.
  bool steers_choice = false;
  /// Where no fix is announced, the first release whose notes no longer list it.
  Version unlisted_from{};  // NOLINT(readability-redundant-member-init): GCC warns without it.

  bool concerns(const Version& capability) const;
  bool is_in(const Version& cublas) const;
  /// The nearest later release that mends it.
  std::optional<Version> fix_for(const Version& cublas) const;
};

/// Those that a release has on any of these cards.
std::vector<const KnownFault*> known_faults(const Version& cublas,
                                            const std::vector<Version>& capabilities);

/// As far as the faults go that steer the choice.
enum class Patching { unconcerned, unpatched, patched };
Patching patching_of(const Version& cublas, const std::vector<Version>& capabilities);

}  // namespace cublas_lazy
