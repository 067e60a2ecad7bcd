#include <cublas_lazy/cublas_lazy.h>

#include <array>
#include <cstring>

#include "loader/base/text.hpp"
#include "loader/os/os.hpp"
#include "src/core/module.hpp"

namespace cublas_lazy {
namespace {

// A fixed array: a thread-local with a destructor would keep a plug-in from being unloaded.
thread_local std::array<char, 256> set_error{};

size_t copy_text(std::string_view text, char* buffer, size_t size) {
  if (buffer != nullptr && size > 0) buffer[text.copy(buffer, size - 1)] = '\0';
  return text.size();
}

template <class Result, class Work>
Result guarded(Result on_failure, Work work) noexcept {
  const os::UndisturbedCaller undisturbed;
  try {
    return work();
  } catch (...) {
    return on_failure;
  }
}

cublas_lazy_status fail_to_set(cublas_lazy_status status, std::string_view message) {
  copy_text(message, set_error.data(), set_error.size());
  return status;
}

cublas_lazy_status set(const char* name, const char* value) {
  const std::optional<Variable> variable = find_variable(name != nullptr ? name : "");
  if (!variable) {
    return fail_to_set(CUBLAS_LAZY_UNKNOWN_SETTING,
                       concat(quote(name != nullptr ? name : ""),
                              " is not a setting such as CUBLAS_LAZY_PATH or CUBLAS_LAZY_BACKEND"));
  }
  std::optional<std::string> text;
  if (value != nullptr) {
    RawSettings raw;
    text = raw[*variable] = value;
    const Settings parsed = parse_settings(raw, describe_caller().linked, "");
    for (const std::vector<std::string>* complaints : {&parsed.errors, &parsed.warnings}) {
      if (!complaints->empty()) return fail_to_set(CUBLAS_LAZY_INVALID_VALUE, complaints->front());
    }
  }
  if (override_setting(*variable, text)) return CUBLAS_LAZY_OK;
  return fail_to_set(CUBLAS_LAZY_TOO_LATE, "settings cannot change after the first CUDA call");
}

struct LibraryInUse {
  const char* path = nullptr;
  Version version;
};

LibraryInUse library_in_use(cublas_lazy_library library) {
  const Report& report = chooser().settle_all();
  if (library == CUBLAS_LAZY_LIBRARY_DRIVER) {
    const Driver& driver = report.facts.driver;
    return {driver.path.empty() ? nullptr : driver.path.c_str(), driver.cuda};
  }
  const bool is_runtime = library == CUBLAS_LAZY_LIBRARY_RUNTIME;
  const bool is_lt = library == CUBLAS_LAZY_LIBRARY_CUBLAS_LT;
  if (!is_runtime && !is_lt && library != CUBLAS_LAZY_LIBRARY_CUBLAS) return {};
  const Component component = is_runtime ? Component::runtime : Component::cublas;
  if (report.selection.choice(component).backend != Backend::vendor) return {};
  const Candidate& chosen = *report.chosen(component);
  return {(is_lt ? chosen.lt_path : chosen.path).c_str(), chosen.version};
}

cublas_lazy_service service_of(const char* name) {
  if (name == nullptr) return CUBLAS_LAZY_SERVICE_UNKNOWN;
  const Report& report = chooser().settle_all();
  const std::vector<FunctionId> ids = symbols_for(trim(name), report.facts.caller.linked);
  if (ids.empty()) return CUBLAS_LAZY_SERVICE_UNKNOWN;
  switch (served(report.facts, report.selection, ids[0]).service) {
    case Service::native: return CUBLAS_LAZY_SERVICE_NATIVE;
    case Service::adapter: return CUBLAS_LAZY_SERVICE_ADAPTER;
    case Service::fallback: return CUBLAS_LAZY_SERVICE_FALLBACK;
    case Service::builtin: return CUBLAS_LAZY_SERVICE_BUILTIN;
    case Service::cpu: return CUBLAS_LAZY_SERVICE_CPU;
    case Service::missing: break;
  }
  return CUBLAS_LAZY_SERVICE_MISSING;
}

}  // namespace
}  // namespace cublas_lazy

using namespace cublas_lazy;

const char* cublas_lazy_version(void) { return CUBLAS_LAZY_VERSION_STRING; }

cublas_lazy_status cublas_lazy_set(const char* name, const char* value) {
  set_error[0] = '\0';
  const cublas_lazy_status status =
      guarded(CUBLAS_LAZY_OUT_OF_MEMORY, [&] { return set(name, value); });
  return status == CUBLAS_LAZY_OUT_OF_MEMORY ? fail_to_set(status, "out of memory") : status;
}

const char* cublas_lazy_set_error(void) { return set_error.data(); }

int cublas_lazy_available(void) {
  return cublas_lazy_get_backend() != CUBLAS_LAZY_BACKEND_NONE ? 1 : 0;
}

const char* cublas_lazy_unavailable_reason(void) {
  return guarded<const char*>("out of memory", [] {
    const Choice* failed = chooser().settle_all().failed_choice();
    return failed != nullptr ? failed->reason.c_str() : "";
  });
}

cublas_lazy_backend cublas_lazy_get_backend(void) {
  return guarded(CUBLAS_LAZY_BACKEND_NONE, [] {
    const Report& report = chooser().settle_all();
    if (!report.is_available()) return CUBLAS_LAZY_BACKEND_NONE;
    if (report.selection.choice(Component::cublas).backend == Backend::builtin)
      return CUBLAS_LAZY_BACKEND_BUILTIN;
    return report.selection.is_on_cpu() ? CUBLAS_LAZY_BACKEND_CPU : CUBLAS_LAZY_BACKEND_VENDOR;
  });
}

const char* cublas_lazy_library_path(cublas_lazy_library library) {
  return guarded<const char*>(nullptr, [&] { return library_in_use(library).path; });
}

int cublas_lazy_library_version(cublas_lazy_library library) {
  return guarded(0, [&] { return to_decimal(library_in_use(library).version); });
}

cublas_lazy_service cublas_lazy_function_service(const char* name) {
  return guarded(CUBLAS_LAZY_SERVICE_UNKNOWN, [&] { return service_of(name); });
}

size_t cublas_lazy_report(cublas_lazy_format format, char* buffer, size_t size) {
  if (format != CUBLAS_LAZY_FORMAT_TEXT && format != CUBLAS_LAZY_FORMAT_JSON) return 0;
  return guarded<size_t>(0, [&] {
    const Report report = with_every_file_read(chooser().settle_all());
    return copy_text(format == CUBLAS_LAZY_FORMAT_JSON ? to_json(report) : to_text(report), buffer,
                     size);
  });
}
