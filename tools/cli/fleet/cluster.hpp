// Many nodes' reports, reduced to groups of like nodes.
#pragma once

#include <map>
#include <set>

#include "tools/cli/node/saved_report.hpp"
#include "tools/cli/program/needs.hpp"

namespace cublas_lazy::cli {

struct ProgramVerdict {
  std::string obstacle;
  bool needs_run = false;
  std::string server;
};

struct Group {
  SavedReport example;
  ProgramVerdict program;
  std::set<std::string> hosts;
};

/// Neither is unpatched for any of the GPUs.
struct CommonCublas {
  std::optional<Version>
      installed;  ///< The newest that every node with a working GPU has and runs.
  std::optional<Version> installable;  ///< The newest release that all of them could run.
};

class Cluster {
 public:
  /// Memory grows with the kinds of node, so these are bounded. Past them it throws length_error.
  static constexpr size_t most_hosts = 1'000'000;
  static constexpr size_t most_kinds = 20'000;
  static constexpr size_t most_kept_bytes = size_t{32} << 20;

  /// Null if there is no program to judge.
  explicit Cluster(const Needs* program) : program_(program) {}

  void add(SavedReport report);

  /// The largest first. A host whose reports differ is in several.
  std::vector<const Group*> groups() const;
  size_t host_count() const { return hosts_.size(); }
  size_t report_count() const { return report_count_; }
  CommonCublas common_cublas() const;

 private:
  ProgramVerdict judge_kind(const SavedReport& report);
  void keep(size_t bytes);

  const Needs* program_;
  std::map<std::string, ProgramVerdict> by_signature_;
  std::map<std::string, Group> groups_;
  std::set<std::string> hosts_;
  size_t report_count_ = 0;
  size_t kept_bytes_ = 0;
  std::optional<std::set<Version>> installed_;
  std::optional<std::set<Version>> installable_;
};

/// "gpu[01-03,07],login".
std::string host_list(const std::set<std::string>& hosts);

}  // namespace cublas_lazy::cli
