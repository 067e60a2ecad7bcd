#include "loader/chooser.hpp"

#include <chrono>

#include "loader/base/text.hpp"
#include "loader/discover/discover.hpp"
#include "loader/discover/driver_probe.hpp"
#include "loader/discover/open.hpp"
#include "loader/os/threads.hpp"
#include "loader/os/turn.hpp"
#include "loader/other_copies.hpp"
#include "loader/report/announce.hpp"
#include "loader/select/judge.hpp"

namespace cublas_lazy {

namespace {

/// A call that needs a GPU opens nothing where there is none; other calls still need the library.
std::optional<size_t> still_to_open(const Report& report, Component component, CallKind kind) {
  const Choice& choice = report.selection.choice(component);
  if (!choice.candidate || (needs_gpu(kind) && choice.backend == Backend::none))
    return std::nullopt;
  return report.facts.candidates[*choice.candidate].library == nullptr ? choice.candidate
                                                                       : std::nullopt;
}

}  // namespace

struct Chooser::Stage {
  Report report;
  /// The most demanding kind of call that each component has been settled for.
  std::array<CallKind, components.size()> settled_for{CallKind::pure, CallKind::pure};

  bool is_settled(Component component, CallKind kind) const {
    if (report.selection.is_on_cpu()) return true;
    const CallKind done = settled_for[static_cast<size_t>(component)];
    const bool must_start = kind == CallKind::starts_cuda && done != kind;
    return done != CallKind::pure && !must_start && !still_to_open(report, component, kind);
  }
};

namespace {

/// Choosing twice is only wasteful: both reach the same libraries, and one result is published.
struct TurnToChoose {
  explicit TurnToChoose(std::atomic<long>& holder) : turn(holder, std::chrono::seconds(3)) {}

  Turn turn;
  os::ForkDelay delay;  ///< Or a child could find a library half loaded.
};

/// What one step of choosing sees of the process and the disk.
struct Surroundings {
  Process process = Process::current();
  Folders folders;
};

void gather(Surroundings& around, Facts& facts, CallKind kind) {
  auto& [process, folders] = around;
  observe_other_copies(process, facts);
  if (!may_use_gpu(facts)) return;
  const bool is_first = !facts.driver.was_sought;
  if (is_first) facts.driver = find_driver(process, facts.settings);
  if (may_use(facts, Backend::vendor))
    is_first ? discover(process, folders, facts) : rediscover_loaded(process, folders, facts);
  if (kind == CallKind::starts_cuda) {
    start_driver(process, facts.settings, facts.driver);
  } else {
    observe_gpus(process, facts.driver);
  }
}

/// Whether starting CUDA could teach nothing that would change the choice.
bool is_enough_to_choose(const Facts& facts) {
  const Driver& driver = facts.driver;
  if (!driver.was_sought || driver.is_started) return true;
  // A GPU that NVML lists can still fail to start, and then the cpu backend must be free to step
  // in.
  const bool may_need_cpu = !driver.gpus.empty() && contains(facts.settings.backends, Backend::cpu);
  return driver.gpu_knowledge == GpuKnowledge::exact && !may_need_cpu;
}

/// Selects and opens until a winner holds or none is left. Returns what it opened.
Candidate* open_winner(Surroundings& around, Report& report, Component component, CallKind kind) {
  Candidate* opened = nullptr;
  for (;;) {
    report.selection = select_among_read(around.process, around.folders, report.facts);
    const std::optional<size_t> winner = still_to_open(report, component, kind);
    if (!winner) return opened;
    Candidate& candidate = report.facts.candidates[*winner];
    open_candidate(candidate);
    // Only now may its exact version be known.
    if (judge(report.facts, candidate).objection) close_candidate(candidate);
    opened = candidate.library != nullptr ? &candidate : nullptr;
  }
}

}  // namespace

Report with_every_file_read(Report report) {
  Surroundings around;
  read_every_candidate(around.process, around.folders, report.facts);
  Selection selection = select(report.facts);
  // A file that is not what its name says could otherwise seem to have been chosen.
  const auto is_unchanged = [&](Component component) {
    return selection.choice(component).candidate == report.selection.choice(component).candidate;
  };
  if (std::all_of(components.begin(), components.end(), is_unchanged))
    report.selection = std::move(selection);
  return report;
}

Chooser::Stage& Chooser::current_stage() {
  return stage_.get_or_make([this] {
    auto stage = std::make_unique<Stage>();
    Facts& facts = stage->report.facts;
    facts.caller = hooks_.describe_caller();
    facts.settings =
        parse_settings(hooks_.read_settings(), facts.caller.linked, os::environment(home_variable));
    configure_log(facts.settings.log_level, facts.settings.log_file);
    return stage;
  });
}

const Report& Chooser::current() { return current_stage().report; }

const Report* Chooser::peek() const {
  const Stage* stage = stage_.get();
  return stage != nullptr ? &stage->report : nullptr;
}

bool Chooser::is_final(const Report& report, Component component) {
  const Candidate* chosen = report.chosen(component);
  return report.selection.is_on_cpu() || (chosen != nullptr && chosen->library != nullptr) ||
         report.facts.builtin_is_in_use[static_cast<size_t>(component)];
}

const Report& Chooser::settle(Component component, CallKind kind) {
  const Stage& stage = current_stage();
  if (stage.is_settled(component, kind)) return stage.report;
  const TurnToChoose turn(choosing_process_);
  return advance(component, kind);
}

const Report& Chooser::advance(Component component, CallKind kind) {
  for (;;) {
    Stage& stage = current_stage();
    if (stage.is_settled(component, kind)) return stage.report;
    auto next = std::make_unique<Stage>(stage);
    CallKind& settled_for = next->settled_for[static_cast<size_t>(component)];
    settled_for = std::max(settled_for, kind);

    Report& report = next->report;
    Surroundings around;
    gather(around, report.facts, kind);
    open_winner(around, report, component, kind);
    if (report.selection.is_on_cpu()) report.cpu_blas = hooks_.prepare_cpu(report.facts.settings);
    if (report.selection.choice(component).backend == Backend::builtin) {
      hooks_.prepare_builtin(report.facts.driver);
      // Until CUDA has started it can still fail to, and then the cpu backend may step in.
      report.facts.builtin_is_in_use[static_cast<size_t>(component)] =
          report.facts.driver.is_started;
    }

    // Said before others can go on, so that a warning comes before the wait that it is about.
    const Settings& settings = report.facts.settings;
    const bool tells_all = settings.log_level <= LogLevel::info || !settings.report_file.empty();
    const std::optional<Report> whole =
        tells_all ? std::optional(with_every_file_read(report)) : std::nullopt;
    announce(whole ? *whole : report, component);
    if (stage_.replace(&stage, std::move(next))) {
      if (is_final(report, component)) publish_own_backend(report, component);
      if (whole) save_report(*whole);
      return report;
    }
  }
}

const Report& Chooser::settle_or_guess(Component component) {
  Published<Report>& guess = guesses_[static_cast<size_t>(component)];
  const auto answer = [&]() -> const Report* {
    const Stage& stage = current_stage();
    if (stage.is_settled(component, CallKind::version)) return &stage.report;
    return stage.report.facts.driver.is_started ? nullptr : guess.get();
  };
  if (const Report* known = answer()) return *known;
  const TurnToChoose turn(choosing_process_);
  if (const Report* known = answer()) return *known;

  Stage& stage = current_stage();
  auto report = std::make_unique<Report>(stage.report);
  Surroundings around;
  gather(around, report->facts, CallKind::version);
  // The search is kept for the real choice.
  auto searched = std::make_unique<Stage>(Stage{*report, stage.settled_for});
  stage_.replace(&stage, std::move(searched));
  if (is_enough_to_choose(report->facts)) return advance(component, CallKind::version);
  if (Candidate* opened = open_winner(around, *report, component, CallKind::version))
    close_candidate(*opened);
  return guess.get_or_make([&] { return std::move(report); });
}

const Report& Chooser::settle_all() {
  // cuBLAS first: if it fails to open, the cpu backend can still take over.
  const Report& report = settle(Component::cublas, CallKind::starts_cuda);
  if (report.facts.caller.keeps_own_runtime) return report;
  return settle(Component::runtime, CallKind::starts_cuda);
}

}  // namespace cublas_lazy
