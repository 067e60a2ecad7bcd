// A machine with a fake driver, on which a test runs the probe.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/command.hpp"
#include "tests/support/files.hpp"

namespace cublas_lazy::test {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using testing::StartsWith;

class Node : public testing::Test {
 protected:
  /// Starts as driver 580 with one 8.0 card and no NVML.
  Node();

  void set_driver(int cuda, const std::string& gpus);
  void add_nvml();
  void search(const std::vector<fs::path>& entries);

  /// Runs tests/programs/probe.c, and expects it to end normally.
  Outcome probe(const std::vector<std::string>& commands, const fs::path& program = built("probe"));
  Outcome run(const fs::path& program, const std::vector<std::string>& arguments = {});
  Outcome tool(const std::vector<std::string>& arguments) {
    return run(built("cublas-lazy"), arguments);
  }

  /// The files in which the fakes noted `event` during the last run, the driver's included.
  std::vector<std::string> traced(const std::string& event) const;
  /// The names of the cuBLAS, Lt and runtime files that were loaded, in order.
  std::vector<std::string> libraries_loaded() const;

  Scratch scratch;
  Environment environment;
  fs::path working_folder = "/";
};

}  // namespace cublas_lazy::test
