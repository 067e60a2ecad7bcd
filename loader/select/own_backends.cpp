#include "loader/select/own_backends.hpp"

#include "loader/base/text.hpp"
#include "loader/facts/describe.hpp"
#include "loader/facts/driver_status.hpp"
#include "loader/select/service.hpp"

namespace cublas_lazy {
namespace {

std::string unmet_requirement(const Facts& facts, Backend backend, Component component) {
  for (const FunctionId id : members(facts.settings.required)) {
    if (function(id).component() != component) continue;
    const Served served = served_on(facts, backend, id);
    if (served.service == Service::missing) {
      return concat("CUBLAS_LAZY_REQUIRE names ", function(id).name, " (", served.reason, ")");
    }
  }
  return {};
}

}  // namespace

std::optional<Tier> tier_of(const Facts& facts, const Gpu& gpu) {
  return best_tier(gpu.capability, facts.driver.cuda, facts.settings.highest_tier);
}

std::vector<size_t> gpus_without_kernels(const Facts& facts) {
  std::vector<size_t> indices;
  for (size_t index = 0; index < facts.driver.gpus.size(); ++index) {
    if (!tier_of(facts, facts.driver.gpus[index])) indices.push_back(index);
  }
  return indices;
}

std::string why_node_lacks_builtin(const Facts& facts, Component component) {
  const TierNeeds& least = needs_of(Tier::portable);
  if (facts.driver.cuda < least.driver) {
    return concat("the builtin backend needs a driver for CUDA ", to_string(least.driver, 2),
                  " or newer, this node has ", driver_name(facts.driver));
  }
  const std::vector<size_t> left_out = gpus_without_kernels(facts);
  if (!left_out.empty() && left_out.size() == facts.driver.gpus.size()) {
    return concat("the builtin backend needs capability ", to_string(least.capability, 2),
                  " or higher, and has no kernels for ",
                  describe_gpus(facts.driver.gpus, left_out));
  }
  if (component == Component::cublas && !facts.driver.jit_problem.empty())
    return concat("the builtin kernels need the driver's compiler, but ", facts.driver.jit_problem);
  return {};
}

std::string why_no_builtin(const Facts& facts, Component component) {
  const std::string lack = why_node_lacks_builtin(facts, component);
  return lack.empty() ? unmet_requirement(facts, Backend::builtin, component) : lack;
}

std::string why_no_cpu(const Facts& facts) {
  if (facts.caller.keeps_own_runtime || facts.caller.stands_in_without_runtime) {
    return "the cpu backend is refused: this program keeps its own CUDA runtime, whose device "
           "pointers host code cannot read";
  }
  const std::string of_cublas = unmet_requirement(facts, Backend::cpu, Component::cublas);
  return of_cublas.empty() ? unmet_requirement(facts, Backend::cpu, Component::runtime) : of_cublas;
}

}  // namespace cublas_lazy
