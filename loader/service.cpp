#include "loader/service.hpp"

#include "loader/describe.hpp"
#include "loader/select.hpp"
#include "loader/text.hpp"

namespace cublas_lazy {
namespace {

Served without_native(const Facts& facts, FunctionId id, std::string reason) {
  return {facts.caller.fallbacks[id] ? Service::fallback : Service::missing, std::move(reason)};
}

Served disabled(const Facts& facts, FunctionId id) {
  return without_native(facts, id, "disabled by CUBLAS_LAZY_DISABLE");
}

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

}  // namespace

std::string_view name_of(Service service) {
  switch (service) {
    case Service::native: return "native";
    case Service::fallback: return "fallback";
    case Service::cpu: return "cpu";
    case Service::missing: break;
  }
  return "missing";
}

Served served_by(const Facts& facts, const Candidate& candidate, FunctionId id) {
  const Function& entry = function(id);
  const int caller_major = facts.caller.major();
  if (facts.settings.disabled[id]) return disabled(facts, id);
  if (!candidate.exports[id]) {
    return without_native(facts, id, why_absent(entry, candidate, caller_major));
  }
  if (entry.has_same_abi(caller_major, candidate.version.major)) return {Service::native, {}};
  const std::string difference = entry.changed.empty()
                                     ? "is not known to match"
                                     : concat("(", entry.changed, ") differs from");
  return without_native(
      facts, id,
      concat("its ABI in ", name_of(candidate.component), " ", candidate.version.major, " ",
             difference, " that of CUDA ", caller_major, ", which this program was built for"));
}

Served served_on_cpu(const Facts& facts, FunctionId id) {
  if (facts.settings.disabled[id]) return disabled(facts, id);
  if (facts.caller.on_cpu[id]) return {Service::cpu, {}};
  return without_native(facts, id, "the cpu backend does not have it");
}

Served served(const Facts& facts, const Selection& selection, FunctionId id) {
  const Function& entry = function(id);
  const Choice& choice = selection.choice(entry.component());
  if (choice.backend == Backend::cpu) return served_on_cpu(facts, id);
  if (choice.candidate && (choice.backend == Backend::vendor || !needs_gpu(entry.kind))) {
    return served_by(facts, facts.candidates[*choice.candidate], id);
  }
  return without_native(facts, id, choice.reason);
}

}  // namespace cublas_lazy
