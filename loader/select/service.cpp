#include "loader/select/service.hpp"

#include "loader/base/text.hpp"
#include "loader/facts/describe.hpp"
#include "loader/facts/driver_status.hpp"
#include "loader/select/own_backends.hpp"
#include "loader/select/select.hpp"

namespace cublas_lazy {
namespace {

constexpr const char* disabled = "disabled by CUBLAS_LAZY_DISABLE";

std::string why_absent(const Function& entry, const Candidate& candidate, int caller_major) {
  const std::string loaded = describe_release(candidate.component, candidate.version);
  if (candidate.version < entry.since) {
    return concat("not in ", loaded, "; ", describe_release(candidate.component, entry.since),
                  " has it");
  }
  if (candidate.version.major == caller_major) return concat("not in this copy of ", loaded);
  return concat("not in ", loaded, "; ", name_of(candidate.component), " ", caller_major,
                " has it");
}

std::string how_it_differs(const Function& entry, const Candidate& candidate,
                           const Caller& caller) {
  const int parts = candidate.version.major == caller.major() ? 2 : 1;
  const std::string difference = entry.changed.empty()
                                     ? "is not known to match"
                                     : concat("(", entry.changed, ") differs from");
  return concat("its ABI in ", name_of(candidate.component), " ",
                to_string(candidate.version, parts), " ", difference, " that of ",
                to_string(caller.headers(candidate.component), parts),
                ", which this program was built for");
}

// NOLINTBEGIN(misc-no-recursion): routes are built on others, in chains of three at most.
bool works(const Facts& facts, const Candidate& candidate, const Route& route) {
  if (!includes(route.majors, candidate.version.major)) return false;
  if (route.needs == no_function) return true;
  // A name that the caller does not have is called as the loaded release defines it.
  if (!function(route.needs).is_declared_in(facts.caller.major())) {
    return candidate.exports[route.needs];
  }
  return served_by(facts, candidate, route.needs).service != Service::missing;
}

/// Nothing if the driver is new enough for our code for this function.
std::string why_driver_lacks(const Facts& facts, FunctionId id) {
  const DriverRoute* route = driver_route(id, facts.caller.major());
  if (route == nullptr || route->driver <= facts.driver.cuda) return {};
  return concat("it needs a driver for CUDA ", to_string(route->driver, 2),
                " or newer, this node has ", driver_name(facts.driver));
}

/// Our kernels beside NVIDIA's cuBLAS, or the driver's own call beside its runtime.
bool can_stand_in(const Facts& facts, Component component, FunctionId id) {
  const DriverRoute* route = driver_route(id, facts.caller.major());
  const bool is_possible = route != nullptr
                               ? facts.caller.on_builtin[id] && route->works_beside_vendor &&
                                     route->driver <= facts.driver.cuda
                               : facts.caller.on_vendor_handles[id];
  return is_possible && contains(facts.settings.backends, Backend::builtin) &&
         why_node_lacks_builtin(facts, component).empty();
}

std::string why_not_on(Backend backend, const Function& entry) {
  const std::string release = describe_release(entry.component(), entry.since);
  return concat("the ", name_of(backend), " backend does not have it; install NVIDIA's ", release,
                " or newer", backend == Backend::cpu ? " on a node with a GPU" : "",
                ", and allow the vendor backend");
}

Served fallback_if(bool is_possible, std::string reason) {
  return {is_possible ? Service::fallback : Service::missing, std::move(reason)};
}

}  // namespace

bool is_disabled(const Facts& facts, FunctionId id) {
  const uint16_t partner = function(id).partner;
  const bool follows_partner = partner != no_function && function(id).fallback.majors != 0;
  return facts.settings.disabled[id] || (follows_partner && facts.settings.disabled[partner]);
}

std::string_view name_of(Service service) {
  switch (service) {
    case Service::native: return "native";
    case Service::adapter: return "adapter";
    case Service::fallback: return "fallback";
    case Service::builtin: return "builtin";
    case Service::cpu: return "cpu";
    case Service::missing: break;
  }
  return "missing";
}

Served served_by(const Facts& facts, const Candidate& candidate, FunctionId id) {
  const Function& entry = function(id);
  std::string reason;
  if (is_disabled(facts, id)) {
    reason = disabled;
  } else if (!candidate.exports[id]) {
    reason = why_absent(entry, candidate, facts.caller.major());
  } else if (has_same_abi(id, facts.caller.headers(entry.component()), candidate.version)) {
    return {Service::native, {}};
  } else {
    reason = how_it_differs(entry, candidate, facts.caller);
    if (works(facts, candidate, entry.adapter)) return {Service::adapter, reason};
  }
  if (works(facts, candidate, entry.fallback)) return {Service::fallback, reason};
  return {can_stand_in(facts, candidate.component, id) ? Service::builtin : Service::missing,
          reason};
}

Served served_on(const Facts& facts, Backend backend, FunctionId id) {
  const bool is_cpu = backend == Backend::cpu;
  std::string reason = is_disabled(facts, id) ? disabled
                       : is_cpu               ? ""
                                              : why_driver_lacks(facts, id);
  if (reason.empty() && (is_cpu ? facts.caller.on_cpu : facts.caller.on_builtin)[id]) {
    return {is_cpu ? Service::cpu : Service::builtin, {}};
  }
  const Route& route = function(id).fallback;
  const bool is_possible =
      route.is_portable && (route.needs == no_function ||
                            served_on(facts, backend, route.needs).service != Service::missing);
  return fallback_if(is_possible,
                     reason.empty() ? why_not_on(backend, function(id)) : std::move(reason));
}
// NOLINTEND(misc-no-recursion)

Served served(const Facts& facts, const Selection& selection, FunctionId id) {
  const Function& entry = function(id);
  const Choice& choice = selection.choice(entry.component());
  if (choice.is_ours()) return served_on(facts, choice.backend, id);
  if (choice.candidate && (choice.backend == Backend::vendor || !needs_gpu(entry.kind))) {
    return served_by(facts, facts.candidates[*choice.candidate], id);
  }
  return fallback_if(entry.fallback.is_portable && entry.fallback.needs == no_function,
                     choice.reason);
}

}  // namespace cublas_lazy
