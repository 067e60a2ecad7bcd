// The report for people: the answer first, then the evidence.
#include "loader/base/colour.hpp"
#include "loader/base/text.hpp"
#include "loader/facts/describe.hpp"
#include "loader/facts/driver_status.hpp"
#include "loader/os/os.hpp"
#include "loader/report/report.hpp"
#include "loader/select/own_backends.hpp"

namespace cublas_lazy {
namespace {

constexpr size_t label_width = 10;
constexpr size_t names_width = 86;
constexpr size_t most_examples = 2;

class TextReport {
 public:
  TextReport(const Report& report, TextStyle style) : report_(report), style_(style) {}

  std::string write() && {
    write_answer();
    write_node();
    for (const Component component : components) write_component(component);
    write_known_faults();
    write_list("Warnings", Colour::yellow, warnings_of(report_));
    write_list("What to do next", Colour::bold, advice_for(report_));
    return std::move(text_);
  }

 private:
  std::string paint(Colour colour, std::string_view text) const {
    return cublas_lazy::paint(style_.colour, colour, text);
  }

  void heading(std::string_view title) { text_ += concat("\n", paint(Colour::bold, title), "\n"); }

  void row(std::string_view label, std::string_view text, Colour colour = Colour::plain) {
    const std::string padding(label_width - std::min(label.size(), label_width - 1), ' ');
    text_ += concat("  ", paint(colour, label), padding, printable(text), "\n");
  }

  void detail(std::string_view text) {
    text_ += concat(std::string(2 + label_width, ' '), paint(Colour::dim, text), "\n");
  }

  void write_answer() {
    const Choice& cublas = report_.selection.choice(Component::cublas);
    const Candidate* chosen = report_.chosen(Component::cublas);
    if (const Choice* failed = report_.failed_choice()) {
      text_ += concat(paint(Colour::red, "Cannot compute: "), printable(failed->reason), ".\n");
    } else if (chosen != nullptr) {
      text_ +=
          concat(paint(Colour::green, "Ready on the GPU: "), printable(describe(*chosen)), ".\n");
    } else if (cublas.backend == Backend::builtin) {
      text_ += concat(paint(Colour::green, "Ready on the GPU: "),
                      printable("the builtin kernels, because " + cublas.reason), ".\n");
    } else {
      text_ += concat(paint(Colour::yellow, "Ready on the CPU: "),
                      printable(concat(report_.cpu_blas, ", because ", cublas.reason)), ".\n");
    }
  }

  void write_node() {
    const Facts& facts = report_.facts;
    heading("Node");
    row("host", os::host_name());
    row("program",
        concat("cublas_lazy ", CUBLAS_LAZY_VERSION_STRING, ", built with the headers of CUDA ",
               to_string(facts.caller.runtime_headers, 2)));
    write_driver(facts.driver);
    for (size_t index = 0; index < facts.driver.gpus.size(); ++index) {
      const Gpu& gpu = facts.driver.gpus[index];
      row(concat("GPU ", index), concat(gpu.name, ", capability ", to_string(gpu.capability, 2)));
      const std::optional<Tier> tier = tier_of(facts, gpu);
      if (tier && report_.selection.choice(Component::cublas).backend == Backend::builtin) {
        detail(concat("builtin kernels of the ", needs_of(*tier).name, " tier"));
      }
    }
    for (const Tool& tool : report_.tools.value_or(std::vector<Tool>())) {
      row(tool.name,
          concat(tool.version ? to_string(*tool.version, 2) : "unknown version", ", ", tool.path));
    }
    for (size_t index = 0; index < variable_names.size(); ++index) {
      const std::string& value = facts.settings.raw.values[index];
      if (!value.empty()) row("setting", concat(variable_names[index], "=", value));
    }
  }

  void write_driver(const Driver& driver) {
    for (const auto& [path, objection] : driver.skipped) {
      row("skipped", path, Colour::yellow);
      detail(objection.reason);
    }
    if (!driver.was_sought) return;
    if (driver.path.empty()) {
      row("driver", "none", Colour::red);
      return;
    }
    const DriverFault fault = driver_fault(driver);
    row("driver",
        concat(driver.release_text, driver.release_text.empty() ? "" : ", ", "up to CUDA ",
               to_string(driver.cuda, 2), ", ", driver.path),
        fault.status == 0 ? Colour::plain : Colour::red);
    if (fault.status != 0) detail(fault.cause);
    if (!driver.jit_problem.empty()) detail("it compiles no PTX: " + driver.jit_problem);
  }

  void write_component(Component component) {
    const Choice& choice = report_.selection.choice(component);
    heading(name_of(component));
    const size_t length_before = text_.size();
    for (const auto& [standing, colour] :
         {std::pair(Standing::chosen, Colour::green), std::pair(Standing::usable, Colour::plain),
          std::pair(Standing::skipped, Colour::yellow)}) {
      for (const Candidate& candidate : report_.facts.candidates) {
        const Verdict& verdict = report_.verdict(candidate);
        if (candidate.component != component || verdict.standing != standing) continue;
        row(name_of(standing), describe(candidate), colour);
        detail(verdict.reason);
      }
    }
    if (choice.backend != Backend::none) {
      write_functions(function_groups(report_, component));
    } else if (text_.size() == length_before) {
      const bool was_sought =
          may_use(report_.facts, Backend::vendor) &&
          (component == Component::cublas || !report_.facts.caller.keeps_own_runtime);
      row("none", was_sought ? "found" : choice.reason);
    }
  }

  void write_functions(const std::vector<FunctionGroup>& groups) {
    for (const Service service : {Service::native, Service::builtin, Service::cpu, Service::adapter,
                                  Service::fallback, Service::missing}) {
      std::vector<FunctionGroup> served_so;
      std::copy_if(
          groups.begin(), groups.end(), std::back_inserter(served_so),
          [service](const FunctionGroup& group) { return group.served.service == service; });
      if (!served_so.empty()) write_service(service, served_so);
    }
  }

  void write_service(Service service, const std::vector<FunctionGroup>& groups) {
    size_t count = 0;
    std::vector<std::string> examples;
    for (const FunctionGroup& group : groups) {
      count += group.functions.size();
      if (examples.size() < most_examples) examples.emplace_back(function(group.functions[0]).name);
    }
    const bool has_reasons = !groups[0].served.reason.empty();
    const bool is_summary = has_reasons && !style_.every_function;
    const bool is_bridged = service == Service::adapter || service == Service::fallback;
    row(is_bridged ? "bridged" : name_of(service),
        concat(count, count == 1 ? " function" : " functions",
               is_bridged ? concat(" by ", name_of(service)) : "",
               is_summary ? ", such as " + join(examples, " and ") : ""),
        service == Service::missing ? Colour::yellow : Colour::plain);
    if (is_summary) {
      detail("cublas-lazy doctor --functions lists them, with the reasons");
    } else if (has_reasons) {
      for (const FunctionGroup& group : groups) write_group(group);
    }
  }

  void write_group(const FunctionGroup& group) {
    detail(group.served.reason + ":");
    std::string line;
    for (const FunctionId id : group.functions) {
      if (line.size() + function(id).name.size() > names_width) row("", std::exchange(line, ""));
      line += concat("  ", function(id).name);
    }
    row("", line);
  }

  void write_known_faults() {
    std::vector<std::string> certain;
    std::vector<std::string> possible;
    for (const KnownFault* fault : known_faults_of(report_)) {
      const std::optional<Version> fix = fault->fix_for(report_.chosen(Component::cublas)->version);
      (fault->is_first_stated ? certain : possible)
          .push_back(concat(fault->what, *fault->id != 0 ? concat(" (", fault->id, ")") : "", ": ",
                            fix ? "mended in cuBLAS " + to_string(*fix) : "no fix is announced"));
    }
    write_list("Known faults: wrong results that NVIDIA lists for this cuBLAS on this GPU",
               Colour::yellow, certain);
    write_list("Possible faults: NVIDIA mended these later, and does not say when they began",
               Colour::plain, possible);
  }

  void write_list(std::string_view title, Colour colour, const std::vector<std::string>& items) {
    if (!items.empty()) heading(title);
    for (const std::string& item : items) {
      text_ += concat("  ", paint(colour, "*"), " ", printable(item), ".\n");
    }
  }

  const Report& report_;
  TextStyle style_;
  std::string text_;
};

}  // namespace

std::string to_text(const Report& report, TextStyle style) {
  return TextReport(report, style).write();
}

}  // namespace cublas_lazy
