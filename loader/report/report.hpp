// The one account of what was found and chosen, which the log, the C API and the tool all render.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "loader/catalog/known_faults.hpp"
#include "loader/facts/facts.hpp"
#include "loader/select/select.hpp"
#include "loader/select/service.hpp"

namespace cublas_lazy {

constexpr int report_format_version = 1;

/// A compiler tool on PATH. Only the command looks for them, since that means running them.
struct Tool {
  std::string name;
  std::string path;
  std::optional<Version> version;
};

struct Report {
  Facts facts;
  Selection selection;
  std::string cpu_blas;  ///< Who multiplies for the cpu backend.
  std::optional<std::vector<Tool>> tools;

  const Candidate* chosen(Component component) const;
  const Verdict& verdict(const Candidate& candidate) const {
    return selection.verdicts[static_cast<size_t>(&candidate - facts.candidates.data())];
  }

  /// The choice that stands in the way of computing a GEMM, if one does.
  const Choice* failed_choice() const;
  bool is_available() const { return failed_choice() == nullptr; }
};

/// Everything worth a warning, each as a sentence.
std::vector<std::string> warnings_of(const Report& report);

/// Of the cuBLAS in use, on this node's GPUs.
std::vector<const KnownFault*> known_faults_of(const Report& report);

/// What to do next, most useful first.
std::vector<std::string> advice_for(const Report& report);

struct FunctionGroup {
  Served served;
  std::vector<FunctionId> functions;
};

/// The linked functions of a component, grouped by how they are served and why.
std::vector<FunctionGroup> function_groups(const Report& report, Component component);

struct TextStyle {
  bool colour = false;
  bool every_function = false;
};
std::string to_text(const Report& report, TextStyle style = {});
std::string to_json(const Report& report);

}  // namespace cublas_lazy
