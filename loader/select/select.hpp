// From facts to a choice, with a verdict for every candidate. Touches neither disk nor driver.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "loader/facts/facts.hpp"

namespace cublas_lazy {

enum class Standing { chosen, usable, skipped };
std::string_view name_of(Standing standing);

struct Verdict {
  Standing standing = Standing::skipped;
  Cause cause = Cause::none;
  std::string reason;
};

struct Choice {
  Backend backend = Backend::none;
  /// NVIDIA's library. On a node with no working GPU it still answers the calls that need none.
  std::optional<size_t> candidate;
  /// Why the backend is not `vendor`.
  std::string reason;
  /// With no backend: the runtime's error code for that reason.
  int status = 0;
  std::vector<std::string> warnings;

  bool is_ours() const { return backend == Backend::builtin || backend == Backend::cpu; }
};

struct Selection {
  std::vector<Verdict> verdicts;  ///< One for each candidate, in their order.
  std::array<Choice, components.size()> choices;

  Choice& choice(Component component) { return choices[static_cast<size_t>(component)]; }
  const Choice& choice(Component component) const {
    return choices[static_cast<size_t>(component)];
  }
  const Choice* failed_choice(const Caller& caller) const;
  bool is_on_cpu() const { return choice(Component::cublas).backend == Backend::cpu; }
};

Selection select(const Facts& facts);

/// False if the settings decide without this backend. What only it needs then stays untouched.
bool may_use(const Facts& facts, Backend backend);

inline bool may_use_gpu(const Facts& facts) {
  return may_use(facts, Backend::vendor) || may_use(facts, Backend::builtin);
}

/// Whether the settings put the first backend before the second, or name only the first.
bool prefers(const Settings& settings, Backend first, Backend second);

}  // namespace cublas_lazy
