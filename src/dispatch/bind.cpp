#include "src/core/bind.hpp"
#include "src/dispatch/wiring.hpp"

#include "loader/base/text.hpp"
#include "loader/discover/open.hpp"
#include "loader/os/log.hpp"
#include "loader/os/os.hpp"
#include "loader/report/announce.hpp"
#include "src/backends/gpu/backend.hpp"
#include "src/backends/gpu/runtime/runtime.hpp"
#include "src/bridge/blas/remembered.hpp"
#include "src/bridge/bridge.hpp"
#include "src/core/errors.hpp"
#include "src/core/module.hpp"
#include "src/fatbin/registry.hpp"

namespace cublas_lazy {
namespace {

thread_local int last_refusal = 0;

Binding refuse(bool is_runtime, cublasStatus_t blas_status, int runtime_status) noexcept {
  last_refusal = is_runtime ? runtime_status : blas_status;
  return {};
}

/// Whether the component has nothing at all to offer such a call.
bool lacks_backend(const Choice& choice, CallKind kind) {
  return choice.backend == Backend::none && (needs_gpu(kind) || !choice.candidate);
}

void hand_over_kernels(const Report& report) {
  if (fatbin::were_handed_over() || !Chooser::is_final(report, Component::runtime)) return;
  if (const Candidate* chosen = report.chosen(Component::runtime)) {
    fatbin::hand_over(fatbin::VendorRuntime(chosen->library));
  } else {
    fatbin::hand_over(report.selection.is_on_cpu() ? nullptr : &builtin::module_loader);
  }
}

void prepare_beside_vendor(const Report& report, const Function& entry, const Served& how) {
  if (entry.component() == Component::runtime) {
    log_once(LogLevel::info, concat(entry.name, " goes straight to the driver: ", how.reason));
    return builtin::use_vendor_modules();
  }
  log_once(LogLevel::info, concat(entry.name, " is computed by the builtin kernels: ", how.reason));
  builtin::prepare(report.facts.driver);
  bridge::use_vendor_handles();
}

void* native_or_its_wrapper(const Candidate& chosen, FunctionId id) {
  void* native = find_native(chosen, id);
  if (native == nullptr) return nullptr;
  const Implementations& ours = implementations();
  void* wrapper = chosen.version.major == 10 ? ours.wrappers_for_10[id] : nullptr;
  if (wrapper == nullptr) wrapper = ours.wrappers[id];
  return wrapper != nullptr ? wrapper : native;
}

Binding bind_in(const Report& report, FunctionId id) {
  const Function& entry = function(id);
  const Component component = entry.component();
  const Choice& choice = report.selection.choice(component);
  const bool is_runtime = component == Component::runtime;
  const bool is_lasting = Chooser::is_final(chooser().current(), component) &&
                          Chooser::is_final(report, component) &&
                          !lacks_backend(choice, entry.kind);
  const Implementations& ours = implementations();
  const Served how = served(report.facts, report.selection, id);

  if (is_runtime) hand_over_kernels(report);
  if (how.service == Service::builtin) {
    if (choice.backend == Backend::vendor) prepare_beside_vendor(report, entry, how);
    return {ours.builtin[id], is_lasting};
  }
  if (how.service == Service::cpu) return {ours.cpu[id], is_lasting};
  if (how.service == Service::adapter || how.service == Service::fallback) {
    log_once(LogLevel::debug,
             concat(entry.name, " goes through its ", name_of(how.service), ": ", how.reason));
    return {how.service == Service::adapter ? ours.adapters[id] : ours.fallbacks[id], is_lasting};
  }
  if (how.service == Service::native) {
    const Candidate& chosen = *report.chosen(component);
    if (chosen.library == nullptr) return {ours.guessed_versions[id], false};
    if (void* native = native_or_its_wrapper(chosen, id)) return {native, is_lasting};
  }
  if (lacks_backend(choice, entry.kind)) {
    announce_failure(report, component);
    return refuse(is_runtime, CUBLAS_STATUS_NOT_INITIALIZED, choice.status);
  }
  log_once(LogLevel::error,
           concat(entry.name, " is unavailable: ",
                  how.reason.empty() ? "the loaded library hides it" : how.reason));
  return refuse(is_runtime, CUBLAS_STATUS_NOT_SUPPORTED, cudaErrorNotSupported);
}

const Report& report_for_version(Component component) {
  const Report& report = chooser().settle_or_guess(component);
  const Candidate* chosen = report.chosen(component);
  // Runtimes before 12 tell their version only by starting CUDA, so we may start it too.
  const bool is_unanswered = chosen != nullptr && chosen->library == nullptr &&
                             chosen->version_source != VersionSource::library;
  return is_unanswered ? chooser().settle(component, CallKind::starts_cuda) : report;
}

Binding bind_function(FunctionId id) {
  const Function& entry = function(id);
  const Component component = entry.component();
  if (entry.kind == CallKind::version) return bind_in(report_for_version(component), id);
  if (entry.kind != CallKind::pure) return bind_in(chooser().settle(component, entry.kind), id);
  const Report* report = chooser().peek();
  if (report != nullptr && Chooser::is_final(*report, component)) return bind_in(*report, id);
  return {implementations().fallbacks[id], false};
}

}  // namespace

Binding bind(const char* name) noexcept {
  const os::UndisturbedCaller undisturbed;
  try {
    const Binding binding = bind_function(find_function(name).value());
    return {bridge::forgetting_first(name, binding.address), binding.is_lasting};
  } catch (...) {
    os::write_to_stderr("cublas_lazy: out of memory while loading CUDA.\n");
    return refuse(starts_with(name, "cuda"), CUBLAS_STATUS_ALLOC_FAILED, cudaErrorMemoryAllocation);
  }
}

int refusal_status() noexcept { return last_refusal; }

}  // namespace cublas_lazy
