#include "loader/select/select.hpp"

#include <tuple>

#include "loader/base/platform.hpp"
#include "loader/base/text.hpp"
#include "loader/catalog/known_faults.hpp"
#include "loader/facts/describe.hpp"
#include "loader/facts/driver_status.hpp"
#include "loader/select/judge.hpp"
#include "loader/select/own_backends.hpp"

namespace cublas_lazy {
namespace {

constexpr size_t most_reasons_in_a_message = 6;

/// Lower is better; the first place in which two ranks differ decides.
using Rank = std::array<int64_t, 11>;

constexpr std::array<const char*, Rank().size()> why_outranked{
    "another is already in use",
    "another serves more of the GPUs",
    "another has native code for more of the GPUs",
    "another comes earlier in CUBLAS_LAZY_PATH",
    "this is a Jetson, and another is the system's own",
    "another is already loaded or is shipped with the program",
    "it has no cuBLAS beside it, and another is a complete install",
    "another has the major that the program was built for",
    "NVIDIA lists wrong results for it on this GPU, and another is patched",
    "another is newer",
    "another of the same version was found first",
};

Rank rank_of(const Facts& facts, size_t index, const Fit& fit, bool yields_to_patched) {
  const Candidate& candidate = facts.candidates[index];
  const Version& version = candidate.version;
  const bool is_runtime = candidate.component == Component::runtime;
  const bool came_along = candidate.origin == Origin::loaded || candidate.origin == Origin::shipped;
  return {
      candidate.library != nullptr ? 0 : 1,
      static_cast<int64_t>(fit.gpus_left_out.size()),
      static_cast<int64_t>(fit.gpus_needing_compiling.size()),
      static_cast<int64_t>(candidate.entry),
      candidate.is_foreign_to_jetson && candidate.origin != Origin::loaded && !candidate.is_loaded
          ? 1
          : 0,
      candidate.is_loaded ? 0
      : came_along        ? 1
                          : 2,
      is_runtime && !candidate.is_complete ? 1 : 0,
      is_runtime && version.major != facts.caller.major() ? 1 : 0,
      yields_to_patched ? 1 : 0,
      -((version.major * int64_t{100'000} + version.minor) * 100'000 + version.patch),
      static_cast<int64_t>(index)};
}

const char* why_chosen(const Facts& facts, const Candidate& candidate, bool is_newest) {
  if (candidate.origin == Origin::explicit_path) return "the first in CUBLAS_LAZY_PATH that fits";
  if (candidate.is_loaded) return "already loaded in this process";
  if (candidate.origin == Origin::loaded) return "of the same install as a loaded library";
  if (candidate.origin == Origin::shipped) return "shipped with the program";
  if (candidate.component == Component::runtime &&
      candidate.version.major == facts.caller.major()) {
    return "the newest of the program's own major that fits";
  }
  return is_newest ? "the newest that fits" : "the newest patched release that fits";
}

class Selector {
 public:
  explicit Selector(const Facts& facts) : facts_(facts) {
    selection_.verdicts.resize(facts.candidates.size());
    fits_.reserve(facts.candidates.size());
    for (const Candidate& candidate : facts.candidates) fits_.push_back(judge(facts, candidate));
  }

  Selection select() && {
    for (const Component component : components) choose_library(component);
    if (!facts_.settings.errors.empty()) {
      refuse_all(join(facts_.settings.errors, "; "), driver_status::not_initialized);
    } else {
      if (!contains(facts_.settings.backends, Backend::vendor)) {
        refuse_all("CUBLAS_LAZY_BACKEND does not name vendor", driver_status::not_supported);
      }
      if (may_use(facts_, Backend::builtin)) {
        for (const Component component : components) consider_builtin(component);
      }
      if (may_use_gpu(facts_)) {
        apply_requirements();
        apply_driver_fault();
      }
    }
    if (facts_.settings.errors.empty() && contains(facts_.settings.backends, Backend::cpu)) {
      consider_cpu();
    }
    if (facts_.caller.keeps_own_runtime) {
      selection_.choice(Component::runtime) = {
          Backend::none, {}, "the program keeps its own", 0, {}};
    }
    for (const Component component : components) conclude(component);
    return std::move(selection_);
  }

 private:
  /// Only the automatic search minds it.
  Patching patching_at(size_t index) const {
    const Candidate& candidate = facts_.candidates[index];
    const bool competes = candidate.component == Component::cublas &&
                          candidate.origin != Origin::explicit_path && !fits_[index].objection;
    return competes ? patching_of(candidate.version, capabilities_) : Patching::unconcerned;
  }

  void choose_library(Component component) {
    std::vector<std::pair<Rank, size_t>> ranked;
    // A release from before a fault gains nothing by that: it has others, and fewer functions.
    bool has_patched = false;
    for (size_t index = 0; index < facts_.candidates.size(); ++index)
      has_patched = has_patched || patching_at(index) == Patching::patched;
    for (size_t index = 0; index < facts_.candidates.size(); ++index) {
      const Candidate& candidate = facts_.candidates[index];
      if (candidate.component != component) continue;
      const Objection& objection = fits_[index].objection;
      if (objection && candidate.library == nullptr) {
        selection_.verdicts[index] = {Standing::skipped, objection.cause, objection.reason};
      } else {
        ranked.emplace_back(rank_of(facts_, index, fits_[index],
                                    has_patched && patching_at(index) == Patching::unpatched),
                            index);
      }
    }
    Choice& choice = selection_.choice(component);
    if (ranked.empty()) {
      explain_no_library(component, choice);
      return;
    }
    const auto [best, winner] = *std::min_element(ranked.begin(), ranked.end());
    bool is_newest = true;
    for (const auto& [rank, index] : ranked) {
      if (index == winner) continue;
      if (patching_at(index) == Patching::unpatched && patching_at(winner) == Patching::patched &&
          facts_.candidates[index].version > facts_.candidates[winner].version)
        is_newest = false;
      // Being in use only follows from having won, so it is the last reason to give.
      const auto differs = std::mismatch(rank.begin() + 1, rank.end(), best.begin() + 1).first;
      const auto place = static_cast<size_t>(differs - rank.begin());
      selection_.verdicts[index] = {Standing::usable, Cause::none,
                                    why_outranked[rank[place] > best[place] ? place : 0]};
    }
    selection_.verdicts[winner] = {Standing::chosen, Cause::none,
                                   why_chosen(facts_, facts_.candidates[winner], is_newest)};
    choice.backend = Backend::vendor;
    choice.candidate = winner;
    if (const Objection& objection = fits_[winner].objection) {
      choice = {Backend::none,
                winner,
                concat(describe(facts_.candidates[winner]),
                       " was opened before the GPUs could be known, and ", objection.reason),
                driver_status::not_supported,
                {}};
    }
  }

  void explain_no_library(Component component, Choice& choice) const {
    std::vector<std::string> reasons;
    choice.status = driver_status::shared_object_init_failed;
    for (size_t index = 0; index < facts_.candidates.size(); ++index) {
      const Objection& objection = fits_[index].objection;
      if (facts_.candidates[index].component != component) continue;
      if (objection.cause == Cause::driver_too_old)
        choice.status = driver_status::insufficient_driver;
      reasons.push_back(concat(describe(facts_.candidates[index]), ": ", objection.reason));
    }
    if (reasons.empty()) {
      const bool searched_everywhere = contains(facts_.settings.path, automatic_search);
      choice.reason =
          concat("no ", name_of(component), " was found ",
                 searched_everywhere
                     ? "on this node"
                     : "in CUBLAS_LAZY_PATH=" + join(facts_.settings.path, path_list_separator));
      return;
    }
    if (const size_t count = reasons.size(); count > most_reasons_in_a_message) {
      reasons.resize(most_reasons_in_a_message);
      reasons.push_back(concat("and ", count - most_reasons_in_a_message, " more"));
    }
    choice.reason = concat("no ", name_of(component), " fits: ", join(reasons, "; "));
  }

  void consider_builtin(Component component) {
    Choice& choice = selection_.choice(component);
    const Settings& settings = facts_.settings;
    const bool is_asked_for = prefers(settings, Backend::builtin, Backend::vendor);
    const bool follows =
        facts_.backend_of_other_copies[static_cast<size_t>(component)] == Backend::builtin;
    if (!facts_.builtin_is_in_use[static_cast<size_t>(component)]) {
      if (is_in_use(choice) || (choice.backend == Backend::vendor && !is_asked_for && !follows))
        return;
      if (driver_fault(facts_.driver).status != 0) return;
      if (const std::string obstacle = why_no_builtin(facts_, component); !obstacle.empty()) {
        if (choice.backend == Backend::none) choice.reason += "; " + obstacle;
        return;
      }
    }
    const std::string reason = is_asked_for ? "CUBLAS_LAZY_BACKEND asks for it"
                               : choice.backend == Backend::vendor
                                   ? "it was in use before this library was found"
                                   : choice.reason;
    choice = {Backend::builtin, {}, reason, 0, {}};
    if (const std::vector<size_t> left_out = gpus_without_kernels(facts_); !left_out.empty()) {
      choice.warnings.push_back(
          concat("the builtin backend leaves out ", describe_gpus(facts_.driver.gpus, left_out)));
    }
  }

  /// An unmet requirement fails the very first call, whichever library that call is for.
  void apply_requirements() {
    for (const FunctionId id : members(facts_.settings.required)) {
      const Choice& choice = selection_.choice(function(id).component());
      if (choice.candidate || choice.backend == Backend::builtin) continue;
      const bool is_named = choice.reason.find(function(id).name) != std::string::npos;
      refuse_all(is_named ? std::string(choice.reason)
                          : concat("CUBLAS_LAZY_REQUIRE names ", function(id).name, ", but ",
                                   choice.reason),
                 driver_status::not_supported);
      return;
    }
  }

  void apply_driver_fault() {
    const DriverFault fault = driver_fault(facts_.driver);
    if (fault.status == 0) return;
    for (Choice& choice : selection_.choices) {
      choice = {Backend::none, choice.candidate, fault.cause, fault.status, {}};
    }
  }

  /// What is already in use stays, since the program may hold its handles and pointers.
  void refuse_all(const std::string& reason, int status) {
    for (Choice& choice : selection_.choices) {
      if (!is_in_use(choice)) choice = {Backend::none, {}, reason, status, {}};
    }
  }

  void extend_reasons(const std::string& text) {
    for (Choice& choice : selection_.choices) {
      if (choice.backend == Backend::none) choice.reason += text;
    }
  }

  bool is_in_use(const Choice& choice) const {
    if (choice.backend == Backend::builtin) {
      return facts_.builtin_is_in_use[static_cast<size_t>(&choice - selection_.choices.data())];
    }
    return choice.candidate && facts_.candidates[*choice.candidate].library != nullptr;
  }

  void consider_cpu() {
    const Choice* failed = selection_.failed_choice(facts_.caller);
    const bool prefers_gpu = may_use_gpu(facts_);
    const bool follows = contains(facts_.backend_of_other_copies, Backend::cpu);
    if (prefers_gpu && failed == nullptr && !follows) return;
    if (is_in_use(selection_.choices[0]) || is_in_use(selection_.choices[1])) {
      extend_reasons("; it is too late for the cpu backend, as the GPU is in use");
    } else if (const std::string obstacle = why_no_cpu(facts_); !obstacle.empty()) {
      extend_reasons("; " + obstacle);
    } else {
      const std::string reason = !prefers_gpu        ? "CUBLAS_LAZY_BACKEND asks for it"
                                 : failed != nullptr ? failed->reason
                                                     : "another module of this process does";
      selection_.choices.fill({Backend::cpu, {}, reason, 0, {}});
    }
  }

  void conclude(Component component) {
    Choice& choice = selection_.choice(component);
    for (size_t index = 0; index < facts_.candidates.size(); ++index) {
      const Candidate& candidate = facts_.candidates[index];
      Verdict& verdict = selection_.verdicts[index];
      if (candidate.component != component) continue;
      if (verdict.standing == Standing::chosen && choice.backend != Backend::vendor) {
        verdict = {Standing::usable, Cause::none,
                   choice.candidate ? "would be chosen on a working GPU"
                                    : "the vendor backend is not in use"};
      }
      const bool is_on_gpu =
          choice.backend == Backend::vendor || choice.backend == Backend::builtin;
      if (is_on_gpu && component == Component::cublas && candidate.is_loaded &&
          choice.candidate != index) {
        choice.warnings.push_back(concat("the process has also loaded ", describe(candidate),
                                         "; handles must not cross between the two"));
      }
    }
    if (choice.backend == Backend::vendor && choice.candidate)
      warn_of_gpus(*choice.candidate, choice);
  }

  void warn_of_gpus(size_t index, Choice& choice) const {
    const Fit& fit = fits_[index];
    const std::string chosen = describe(facts_.candidates[index]);
    if (!fit.gpus_left_out.empty()) {
      choice.warnings.push_back(concat(chosen, " leaves out ",
                                       describe_gpus(facts_.driver.gpus, fit.gpus_left_out),
                                       "; use CUDA_VISIBLE_DEVICES to choose among the GPUs"));
    }
    if (!fit.gpus_needing_compiling.empty()) {
      choice.warnings.push_back(
          concat(chosen, " has no native code for ",
                 describe_gpus(facts_.driver.gpus, fit.gpus_needing_compiling),
                 "; cublasCreate may wait minutes while the driver compiles it"));
    }
  }

  const Facts& facts_;
  const std::vector<Version> capabilities_ = facts_.driver.capabilities();
  std::vector<Fit> fits_;
  Selection selection_;
};

}  // namespace

std::string_view name_of(Standing standing) {
  return standing == Standing::chosen   ? "chosen"
         : standing == Standing::usable ? "usable"
                                        : "skipped";
}

const Choice* Selection::failed_choice(const Caller& caller) const {
  for (const Component component : components) {
    const bool is_ours = component == Component::cublas || !caller.keeps_own_runtime;
    if (is_ours && choice(component).backend == Backend::none) return &choice(component);
  }
  return nullptr;
}

bool may_use(const Facts& facts, Backend wanted) {
  if (!facts.settings.errors.empty()) return false;
  for (const Backend backend : facts.settings.backends) {
    if (backend == wanted) return true;
    if (backend == Backend::cpu && why_no_cpu(facts).empty()) return false;
  }
  return false;
}

bool prefers(const Settings& settings, Backend first, Backend second) {
  const std::vector<Backend>& order = settings.backends;
  return std::find(order.begin(), order.end(), first) <
         std::find(order.begin(), order.end(), second);
}

Selection select(const Facts& facts) { return Selector(facts).select(); }

}  // namespace cublas_lazy
