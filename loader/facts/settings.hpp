// The CUBLAS_LAZY_* variables, read as people type them. Parsing touches no disk.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "loader/catalog/catalog.hpp"
#include "loader/catalog/tiers.hpp"
#include "loader/facts/version_bounds.hpp"
#include "loader/os/log.hpp"

namespace cublas_lazy {

enum class Backend { none, vendor, builtin, cpu };
std::string_view name_of(Backend backend);

enum class CpuBlas { automatic, openblas, blis, mkl, embedded };

enum class Variable {
  path,
  backend,
  version,
  require,
  disable,
  log,
  log_file,
  report,
  cpu_blas,
  tier
};
constexpr std::array<const char*, 10> variable_names{
    "CUBLAS_LAZY_PATH",     "CUBLAS_LAZY_BACKEND", "CUBLAS_LAZY_VERSION",  "CUBLAS_LAZY_REQUIRE",
    "CUBLAS_LAZY_DISABLE",  "CUBLAS_LAZY_LOG",     "CUBLAS_LAZY_LOG_FILE", "CUBLAS_LAZY_REPORT",
    "CUBLAS_LAZY_CPU_BLAS", "CUBLAS_LAZY_TIER"};

/// Accepts the name in any letter case, with or without its CUBLAS_LAZY_ prefix.
std::optional<Variable> find_variable(std::string_view name);

constexpr size_t longest_setting = 65536;
constexpr size_t most_list_entries = 1024;

/// The entry of CUBLAS_LAZY_PATH that stands for the automatic search.
constexpr std::string_view automatic_search = "default";

/// The text of each variable; empty where it is not set.
struct RawSettings {
  std::array<std::string, variable_names.size()> values;

  std::string& operator[](Variable variable) { return values[static_cast<size_t>(variable)]; }
  const std::string& operator[](Variable variable) const {
    return values[static_cast<size_t>(variable)];
  }
};

struct Settings {
  RawSettings raw;
  std::vector<std::string> path{std::string(automatic_search)};
  std::vector<Backend> backends{Backend::vendor, Backend::builtin};
  VersionBounds version;
  FunctionSet required;
  FunctionSet disabled;
  LogLevel log_level = LogLevel::warn;
  std::string log_file;
  std::string report_file;
  CpuBlas cpu_blas = CpuBlas::automatic;
  Tier highest_tier = Tier::hopper;

  /// Mistakes that leave open what the user wants computed where. Every call then fails.
  std::vector<std::string> errors;
  /// Mistakes that are safe to carry on from.
  std::vector<std::string> warnings;

  bool is_strict() const { return backends == std::vector<Backend>{Backend::vendor}; }
};

/// `linked` holds the functions that can be named; `home` replaces a leading `~`.
Settings parse_settings(const RawSettings& raw, const FunctionSet& linked, std::string_view home);

}  // namespace cublas_lazy
