// The gemm subcommand's output.
#include <cstdio>
#include <nlohmann/json.hpp>

#include "loader/base/text.hpp"
#include "loader/facts/describe.hpp"
#include "loader/select/own_backends.hpp"
#include "src/core/module.hpp"
#include "tools/cli/gemm/gemm_run.hpp"

namespace cublas_lazy::cli {
namespace {

struct Outcome {
  std::optional<GemmResult> result;
  std::string failure;

  bool is_verified() const { return result && result->deviation.is_within(result->bound); }
};

Outcome attempt(const GemmOptions& options) {
  try {
    return {run_gemm(options), {}};
  } catch (const std::bad_alloc&) {
    return {std::nullopt, "the host has too little memory"};
  } catch (const std::runtime_error& error) {
    return {std::nullopt, error.what()};
  }
}

double teraflops(const GemmResult& result) {
  return result.seconds > 0 ? result.operations / result.seconds / 1e12 : 0;
}

std::string device_name(const Report& report) {
  const std::vector<Gpu>& gpus = report.facts.driver.gpus;
  if (report.selection.is_on_cpu()) return "CPU";
  return gpus.empty() ? "" : gpus[0].name;
}

/// Empty unless the builtin kernels compute.
std::string tier_name(const Report& report) {
  if (report.selection.choice(Component::cublas).backend != Backend::builtin) return {};
  const std::optional<Tier> tier = tier_of(report.facts, report.facts.driver.gpus.at(0));
  return tier ? std::string(needs_of(*tier).name) : "";
}

void print_json(const GemmOptions& options, const Report& report, const Outcome& outcome) {
  using Json = nlohmann::ordered_json;
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  const Backend backend = report.selection.choice(Component::cublas).backend;
  const Candidate* cublas = backend == Backend::vendor ? report.chosen(Component::cublas) : nullptr;
  const std::optional<GemmResult>& result = outcome.result;
  const Choice* failed = report.failed_choice();
  const Json document = {
      {"format", "cublas_lazy.gemm"},
      {"format_version", 1},
      {"verified", outcome.is_verified()},
      {"failure", or_null(failed != nullptr ? concat(outcome.failure, ": ", failed->reason)
                                            : outcome.failure)},
      {"backend", name_of(backend)},
      {"version", or_null(cublas != nullptr ? version_text(*cublas) : "")},
      {"path", or_null(cublas != nullptr ? cublas->path : "")},
      {"tier", or_null(tier_name(report))},
      {"cpu_blas", or_null(report.cpu_blas)},
      {"device", or_null(device_name(report))},
      {"type", options.type},
      {"m", options.m},
      {"n", options.n},
      {"k", options.k},
      {"transa", options.transa},
      {"transb", options.transb},
      {"error", result ? Json(result->deviation.typical) : Json()},
      {"worst_error", result ? Json(result->deviation.worst) : Json()},
      {"error_bound", result ? Json(result->bound) : Json()},
      {"runs", result ? Json(result->runs) : Json()},
      {"seconds", result ? Json(result->seconds) : Json()},
      {"tflops", result ? Json(teraflops(*result)) : Json()},
  };
  std::puts(document.dump(-1, ' ', false, Json::error_handler_t::replace).c_str());
}

void print_text(const GemmOptions& options, const Report& report, const Outcome& outcome) {
  if (!outcome.result) {
    std::fprintf(stderr, "cublas-lazy: %s.%s\n", outcome.failure.c_str(),
                 report.is_available() ? "" : " Run cublas-lazy doctor for the whole picture.");
    return;
  }
  const GemmResult& result = *outcome.result;
  const Candidate* cublas = report.chosen(Component::cublas);
  const std::string backend = cublas != nullptr ? "vendor, " + describe(*cublas)
                              : report.selection.is_on_cpu()
                                  ? "cpu, " + report.cpu_blas
                                  : concat("builtin, ", tier_name(report), " tier");
  std::printf("backend  %s\n", printable(backend).c_str());
  std::printf("device   %s\n", printable(device_name(report)).c_str());
  std::printf("problem  %s %s%s, m %d, n %d, k %d\n", options.type.c_str(), options.transa.c_str(),
              options.transb.c_str(), options.m, options.n, options.k);
  std::printf("speed    %.4g TFLOP/s (%.4g ms, mean of %d)\n", teraflops(result),
              result.seconds * 1e3, result.runs);
  std::printf("error    %.2g against float64 (bound %.2g); at worst %.2g (bound %.2g)\n",
              result.deviation.typical, result.bound, result.deviation.worst,
              Deviation::outlier_allowance * result.bound);
  std::printf("result   %s on the %s\n", outcome.is_verified() ? "verified" : "WRONG",
              report.selection.is_on_cpu() ? "CPU" : "GPU");
}

}  // namespace

ExitCode gemm(const GemmOptions& options) {
  const Outcome outcome = attempt(options);
  const Report& report = chooser().settle_all();
  options.json ? print_json(options, report, outcome) : print_text(options, report, outcome);
  return outcome.is_verified() ? exit_good : exit_no;
}

}  // namespace cublas_lazy::cli
