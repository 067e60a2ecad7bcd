#include "loader/select/judge.hpp"

#include "loader/base/text.hpp"
#include "loader/catalog/toolkits.hpp"
#include "loader/facts/describe.hpp"
#include "loader/facts/driver_status.hpp"
#include "loader/select/service.hpp"

namespace cublas_lazy {
namespace {

Objection judge_version(const VersionBounds& bounds, const Candidate& candidate) {
  const Version& version = candidate.version;
  if (toolkit_of(candidate) < oldest_toolkit) {
    return {Cause::unsupported_version, "older than CUDA 10.1, the oldest supported"};
  }
  if (version.major > newest_known_major && !bounds.names_major(version.major)) {
    return {Cause::unsupported_version,
            concat("newer than this cublas_lazy knows; set CUBLAS_LAZY_VERSION=", version.major,
                   " to try it")};
  }
  if (candidate.component == Component::runtime || bounds.allows(version)) return {};
  const std::string toolkit = to_string(toolkit_of(candidate), 2);
  return {
      Cause::excluded_version,
      concat("outside CUBLAS_LAZY_VERSION=", bounds.to_string(),
             bounds.allows_as_toolkit(version)
                 ? concat("; those are cuBLAS's numbers, and its toolkit is written cuda", toolkit)
                 : "")};
}

Objection judge_driver(const Driver& driver, const Candidate& candidate) {
  if (!driver.name_holder.empty()) {
    return {Cause::failed_to_open, concat("would bind to the failing ", driver.name_holder,
                                          "; take its folder off the loader's path")};
  }
  if (driver.cuda.major == 0) return {};
  const DriverNeed need = driver_need(toolkit_of(candidate));
  // Only within one branch does the release say more than the CUDA version.
  const bool is_early_build =
      driver.release.major == need.release.major && driver.release < need.release;
  if (driver.cuda >= need.cuda && !is_early_build) return {};
  if (is_early_build) {
    return {Cause::driver_too_old,
            concat("needs driver ", to_string(need.release, 2), " or newer, this node has ",
                   to_string(driver.release, 2))};
  }
  const std::string wanted = need.release.major != 0
                                 ? concat("driver ", need.release.major)
                                 : concat("a driver for CUDA ", need.cuda.major);
  return {Cause::driver_too_old,
          concat("needs ", wanted, " or newer, this node has ", driver_name(driver))};
}

Objection judge_gpus(const Facts& facts, const Candidate& candidate, Fit& fit) {
  const std::vector<Gpu>& gpus = facts.driver.gpus;
  bool any_too_new = false;
  for (size_t index = 0; index < gpus.size(); ++index) {
    const GpuSupport support = gpu_support(toolkit_of(candidate), gpus[index].capability);
    if (support == GpuSupport::too_old) fit.gpus_left_out.push_back(index);
    // The runtime has no device code of its own to compile.
    if (support != GpuSupport::needs_compiling || candidate.component == Component::runtime)
      continue;
    any_too_new = true;
    (facts.settings.is_strict() && facts.driver.jit_problem.empty() ? fit.gpus_needing_compiling
                                                                    : fit.gpus_left_out)
        .push_back(index);
  }
  if (gpus.empty() || fit.gpus_left_out.size() < gpus.size()) return {};
  const std::string names = describe_gpus(gpus, fit.gpus_left_out);
  if (!any_too_new) return {Cause::gpu_too_old, concat("no longer supports ", names)};
  return {Cause::no_native_code,
          concat("has no native code for ", names, ", and ",
                 facts.driver.jit_problem.empty() ? "compiling it can take minutes"
                                                  : facts.driver.jit_problem)};
}

Objection judge_required(const Facts& facts, const Candidate& candidate) {
  std::vector<std::string> lacking;
  for (const FunctionId id : members(facts.settings.required)) {
    if (function(id).component() != candidate.component) continue;
    const Served served = served_by(facts, candidate, id);
    if (served.service == Service::missing) {
      lacking.push_back(concat(function(id).name, " (", served.reason, ")"));
    }
  }
  if (lacking.empty()) return {};
  return {Cause::lacks_required, concat("CUBLAS_LAZY_REQUIRE names ", join(lacking, ", "))};
}

}  // namespace

Fit judge(const Facts& facts, const Candidate& candidate) {
  Fit fit{candidate.defect, {}, {}};
  if (!fit.objection) fit.objection = judge_version(facts.settings.version, candidate);
  if (!fit.objection) fit.objection = judge_driver(facts.driver, candidate);
  if (!fit.objection) fit.objection = judge_gpus(facts, candidate, fit);
  if (!fit.objection && candidate.unread_as.empty())
    fit.objection = judge_required(facts, candidate);
  return fit;
}

}  // namespace cublas_lazy
