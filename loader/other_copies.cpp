#include "loader/other_copies.hpp"

#include <map>

#include "loader/base/text.hpp"
#include "loader/os/shared.hpp"
#include "loader/os/threads.hpp"

namespace cublas_lazy {
namespace {

struct BackendsInUse {
  os::Mutex mutex;
  std::map<std::string, std::array<Backend, components.size()>> by_settings;
};

Shared<BackendsInUse> shared_backends("backends in use");

/// Those that bear on the choice.
std::string settings_key(const Settings& settings) {
  std::string key;
  for (const Variable variable :
       {Variable::path, Variable::backend, Variable::version, Variable::require})
    key += concat(settings.raw[variable], "\n");
  return key;
}

std::string first_odds(const std::vector<os::Module>& modules) {
  for (const os::Module& own : modules) {
    if (!own.holds_this_code || !own.note) continue;
    for (const os::Module& other : modules) {
      if (other.note && are_at_odds(*own.note, *other.note))
        return describe_odds(own.path, *own.note, other.path, *other.note);
    }
  }
  return {};
}

}  // namespace

void observe_other_copies(const Process& process, Facts& facts) {
  facts.odds_with_other_copy = first_odds(process.modules);
  BackendsInUse& all = shared_backends.get();
  const std::lock_guard lock(all.mutex);
  facts.backend_of_other_copies = all.by_settings[settings_key(facts.settings)];
}

void publish_own_backend(const Report& report, Component component) {
  BackendsInUse& all = shared_backends.get();
  const std::lock_guard lock(all.mutex);
  all.by_settings[settings_key(report.facts.settings)][static_cast<size_t>(component)] =
      report.selection.choice(component).backend;
}

}  // namespace cublas_lazy
