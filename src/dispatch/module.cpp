#include "src/core/module.hpp"
#include "src/dispatch/wiring.hpp"

#include <map>

#include "loader/catalog/library_names.hpp"
#include "loader/catalog/toolkits.hpp"
#include "loader/discover/places.hpp"
#include "loader/os/os.hpp"
#include "loader/os/published.hpp"
#include "loader/os/shared.hpp"
#include "loader/os/threads.hpp"
#include "src/backends/cpu/cpu.hpp"
#include "src/backends/gpu/backend.hpp"

static_assert(CUBLAS_VER_MAJOR == CUDART_VERSION / 1000,
              "the cuBLAS and runtime headers are of different majors");
static_assert(CUBLAS_VER_MAJOR >= 11 && CUBLAS_VER_MAJOR <= cublas_lazy::newest_known_major,
              "cublas_lazy builds with the headers of CUDA 11 to 13");

namespace cublas_lazy {
namespace {

struct Overrides {
  std::array<std::optional<std::string>, variable_names.size()> values;
  bool are_final = false;
};

Published<Overrides> overrides;

/// What the program has set holds for the modules that set nothing themselves.
struct ProgramSettings {
  os::Mutex mutex;
  std::map<size_t, std::vector<char>> by_variable;
};

Shared<ProgramSettings> shared_program_settings("program's settings");

void pass_on_to_other_modules(size_t variable, const std::optional<std::string>& value) {
  ProgramSettings& program = shared_program_settings.get();
  const std::lock_guard lock(program.mutex);
  program.by_variable.erase(variable);
  if (value) program.by_variable[variable].assign(value->begin(), value->end());
}

void inherit_from_program(Overrides& own) {
  const auto is_set = [](const std::optional<std::string>& value) { return value.has_value(); };
  if (std::any_of(own.values.begin(), own.values.end(), is_set)) return;
  ProgramSettings& program = shared_program_settings.get();
  const std::lock_guard lock(program.mutex);
  for (const auto& [variable, value] : program.by_variable)
    own.values[variable].emplace(value.begin(), value.end());
}

/// Publishes a changed copy; false if the overrides are final.
template <class Change>
bool update_overrides(Change change) {
  for (;;) {
    Overrides* current = overrides.get();
    if (current != nullptr && current->are_final) return false;
    auto next = std::make_unique<Overrides>(current != nullptr ? *current : Overrides());
    change(*next);
    if (overrides.replace(current, std::move(next))) return true;
  }
}

RawSettings read_settings() {
  update_overrides([](Overrides& next) {
    inherit_from_program(next);
    next.are_final = true;
  });
  RawSettings raw;
  for (size_t index = 0; index < variable_names.size(); ++index) {
    raw.values[index] =
        overrides.get()->values[index].value_or(os::environment(variable_names[index]));
  }
  return raw;
}

Chooser the_chooser({describe_caller, read_settings, cpu::prepare, builtin::prepare});

#define CUBLAS_LAZY_ENTRY(Result, name, parameters, arguments) #name "\0"
// One string rather than a table, which would cost every program a relocation for each name.
constexpr char blas_names[] =
#include "src/core/blas_entries.hpp"
    ;
constexpr char runtime_names[] =
#include "src/core/runtime_entries.hpp"
    ;
#undef CUBLAS_LAZY_ENTRY

void add_names(const char* names, FunctionSet& set) {
  for (std::string_view name = names; !name.empty(); name = name.data() + name.size() + 1) {
    set.set(find_function(name).value());
  }
}

bool has_runtime_stand_in() {
  const std::vector<os::Module> modules = os::loaded_modules();
  return std::any_of(modules.begin(), modules.end(), [](const os::Module& module) {
    const std::optional<ParsedVersion> named = version_in_name(module.soname);
    return is_stand_in(module) && library_of_soname(module.soname) == Library::runtime && named &&
           named->version.major == CUBLAS_VER_MAJOR;
  });
}

}  // namespace

Chooser& chooser() { return the_chooser; }

Caller describe_caller() {
  Caller caller;
  caller.cublas_headers = {CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH};
  caller.runtime_headers = from_cuda_number(CUDART_VERSION);
  caller.keeps_own_runtime = own_note.contents.role == Role::cublas_alone;
  caller.stands_in_without_runtime =
      own_note.contents.role == Role::stand_in && !has_runtime_stand_in();
  add_names(blas_names, caller.linked);
  if (!caller.keeps_own_runtime) add_names(runtime_names, caller.linked);
  caller.on_builtin = implementations().builtin.functions();
  caller.on_vendor_handles = implementations().routines.functions();
  caller.on_cpu = implementations().cpu.functions();
  return caller;
}

bool override_setting(Variable variable, const std::optional<std::string>& value) {
  const auto index = static_cast<size_t>(variable);
  if (!update_overrides([&](Overrides& next) { next.values[index] = value; })) return false;
  if (os::is_in_the_program()) pass_on_to_other_modules(index, value);
  return true;
}

}  // namespace cublas_lazy
