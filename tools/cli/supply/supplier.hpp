// Decides what a program gets when its loader looks for cuBLAS, Lt, the runtime or the driver. The
// auditor and `check` both ask this.
#pragma once

#include "tools/cli/program/dependencies.hpp"
#include "tools/cli/program/supply.hpp"

namespace cublas_lazy::cli {

/// What one request leaves for the later ones of its process.
struct Memo {
  std::optional<Driver> driver;
  /// For each real cuBLAS that was supplied. Only the links that led to one may tell its Lt.
  std::map<std::string, std::string> lt_of;
};

class Supplier {
 public:
  Supplier(std::string program, std::string stand_ins, Memo memo = {});

  Supply supply(const Request& request);

  /// With the search starting from the askers.
  Facts node_for(const Request& request);

  const Memo& memo() const { return memo_; }

 private:
  class Decision;

  Process process_for(const Request& request, const Dependencies& loading) const;
  Supply supply_driver(const Request& request, const std::string& own) const;

  const std::string program_;
  const std::string stand_ins_;
  const Process process_ = Process::current();
  Memo memo_;
};

}  // namespace cublas_lazy::cli
