// Makes this module's choice, once, and no further than each call needs.
#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "loader/os/published.hpp"
#include "loader/report/report.hpp"

namespace cublas_lazy {

/// What the loader needs from the layer above.
struct ChooserHooks {
  Caller (*describe_caller)();
  RawSettings (*read_settings)();
  /// Gets the cpu backend ready, and names who multiplies.
  std::string (*prepare_cpu)(const Settings&);
  void (*prepare_builtin)(const Driver&);
};

/// For people: choosing leaves most files unread, and judges them by their names.
Report with_every_file_read(Report report);

/// Constant-initialised and never destroyed. The reports that it returns never change or move.
class Chooser {
 public:
  explicit constexpr Chooser(ChooserHooks hooks) noexcept : hooks_(hooks) {}

  /// The latest report; before any choice it holds only the caller and the settings.
  const Report& current();

  /// The same, but null rather than reading the settings, which fixes them.
  const Report* peek() const;

  /// Chooses and opens what a call of this kind needs.
  const Report& settle(Component component, CallKind kind);

  /// For a question about versions. If starting CUDA could still change the choice, the result
  /// is a guess: its library has been closed again, and the real choice is still open.
  const Report& settle_or_guess(Component component);

  /// Settles both components, and starts CUDA.
  const Report& settle_all();

  /// Whether the component's library is open for use or one of our backends has taken over.
  static bool is_final(const Report& report, Component component);

 private:
  struct Stage;

  Stage& current_stage();
  const Report& advance(Component component, CallKind kind);

  ChooserHooks hooks_;
  Published<Stage> stage_;
  Published<Report> guesses_[components.size()];
  std::atomic<long> choosing_process_{0};
};

}  // namespace cublas_lazy
