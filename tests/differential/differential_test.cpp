// Our backends beside NVIDIA's libraries: on a GPU, and without one against recorded answers.
#include <cublas_lazy/cublas_lazy.h>
#include <gtest/gtest.h>

#include <iostream>
#include <set>

#include "loader/base/text.hpp"
#include "tests/differential/known_differences.hpp"
#include "tests/support/command.hpp"
#include "tests/support/files.hpp"
#include "tests/support/machine.hpp"
#include "tests/support/this_build.hpp"

namespace cublas_lazy::test {
namespace {

Outcome run_on(const std::string& backend, const std::string& program,
               const std::vector<std::string>& arguments = {}) {
  Environment environment = inherited_environment();
  environment["CUBLAS_LAZY_BACKEND"] = backend == "emulator" ? "builtin" : backend;
  environment["CUBLAS_LAZY_LOG"] = "warn";
  if (backend == "emulator") environment["LD_LIBRARY_PATH"] = build_folder() / "fakes/emulator";
  if (backend == "vendor") {
    environment["CUBLAS_LAZY_PATH"] = fs::path(CUBLAS_LAZY_TEST_KITS) / "13.0";
  }
  if (backend == "older runtime") {
    const fs::path kits = CUBLAS_LAZY_TEST_KITS;
    environment["CUBLAS_LAZY_BACKEND"] = "vendor,builtin";
    environment["CUBLAS_LAZY_PATH"] =
        concat((kits / "12.4").string(), ":", (kits / "13.0").string());
  }
  Outcome outcome = Command{built(program), arguments, environment}.run();
  EXPECT_EQ(outcome.exit_code, 0) << program << " on " << backend << ": " << outcome.err;
  return outcome;
}

/// Over every routine that our own backends serve.
Outcome transcribe_cublas(const std::string& backend, const std::string& task) {
  std::vector<std::string> arguments{task};
  append(arguments, lines_of(run_on("cpu", "cublas_transcript", {"served"}).out));
  return run_on(backend, "cublas_transcript", arguments);
}

const KnownDifference* explanation_of(const Entry& theirs, const Entry& ours) {
  for (const KnownDifference& known : known_differences()) {
    const bool accepts = known.warning != nullptr;
    if (accepts == (ours.status() == 0) && known.explains(theirs, ours)) return &known;
  }
  return nullptr;
}

/// Gives the rows of the differences that were met.
std::set<std::string> expect_only_known_differences(const Transcript& reference,
                                                    const Outcome& run) {
  const Transcript transcript = parse_transcript(run.out);
  EXPECT_FALSE(reference.empty());
  EXPECT_EQ(transcript.size(), reference.size());
  std::set<std::string> met;
  std::vector<std::string> faults;
  size_t differing = 0;
  for (size_t i = 0; i < std::min(transcript.size(), reference.size()); ++i) {
    const Entry& ours = transcript[i];
    const Entry& theirs = reference[i];
    const auto complain = [&](const char* fault) {
      faults.push_back(
          concat(fault, ": ", ours.call, " gives ", ours.outcome, ", and cuBLAS ", theirs.outcome));
    };
    if (ours.status() == Entry::crashed) complain("crashed");
    if (ours.status() != 0 && ours.changed_an_output()) complain("failed, yet wrote");
    if (ours.call == theirs.call && ours.outcome == theirs.outcome) continue;
    ++differing;
    const KnownDifference* known = explanation_of(theirs, ours);
    if (known == nullptr || ours.call != theirs.call) {
      complain("differs");
      continue;
    }
    met.insert(known->row);
    if (known->warning != nullptr && run.err.find(known->warning) == std::string::npos)
      complain("differs in silence");
  }
  EXPECT_TRUE(faults.empty()) << join(faults, "\n");
  std::cout << transcript.size() << " calls, " << differing << " differ\n";
  return met;
}

class Recorded : public testing::TestWithParam<const char*> {};

TEST_P(Recorded, EdgeArgumentsGiveTheStatusesAndOutputsOfCublas) {
  if (GetParam() == std::string_view("builtin")) SKIP_IF_MACHINE(lacks_gpu());
  const fs::path source = source_folder;
  const Outcome ours = transcribe_cublas(GetParam(), "arguments");
  const std::string record = read_file(source / "tests/differential/generated/cublas_13.1.txt");
  const std::set<std::string> met =
      expect_only_known_differences(replay(record, parse_transcript(ours.out)), ours);

  const std::string manual = read_file(source / "docs/differences.md");
  for (const KnownDifference& known : known_differences())
    EXPECT_NE(manual.find(concat("\n| ", known.row)), std::string::npos) << known.row;
  EXPECT_EQ(met.size(), known_differences().size());
}

INSTANTIATE_TEST_SUITE_P(Backends, Recorded, testing::Values("cpu", "emulator", "builtin"));

TEST(Scripts, CallEveryRuntimeFunctionOfTheBuiltinBackend) {
  std::string scripts;
  for (const auto& file : fs::directory_iterator(fs::path(source_folder) / "tests/differential"))
    scripts += read_file(file);
  size_t served = 0;
  for (const std::string& line :
       lines_of(run_on("emulator", "call_everything", {"only ask"}).out)) {
    if (!starts_with(line, "cuda") ||
        !ends_with(line, concat("=", int{CUBLAS_LAZY_SERVICE_BUILTIN})))
      continue;
    ++served;
    // The second program calls the per-thread twins under the plain names.
    EXPECT_NE(scripts.find(line.substr(0, std::min(line.find("_pt"), line.find('='))) + "("),
              std::string::npos)
        << line;
  }
  EXPECT_GT(served, 0U);
}

class BesideNvidia : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_IF_MACHINE(lacks_gpu());
    SKIP_IF_MACHINE(cannot_run("13.0"));
  }
};

TEST_F(BesideNvidia, EdgeArgumentsGiveTheSameStatusesAndOutputs) {
  const Transcript theirs = parse_transcript(transcribe_cublas("vendor", "arguments").out);
  write_file(build_folder() / "cublas_13.1.txt", record_of(theirs));
  expect_only_known_differences(theirs, transcribe_cublas("builtin", "arguments"));
}

TEST_F(BesideNvidia, RoutinesWaitForTheSame) {
  const Transcript theirs = parse_transcript(transcribe_cublas("vendor", "waiting").out);
  expect_only_known_differences(theirs, transcribe_cublas("builtin", "waiting"));
}

TEST_F(BesideNvidia, TheRuntimeAndHandlesWaitFailAndSetTheLastErrorAlike) {
  if (!fs::exists(built("runtime_transcript"))) GTEST_SKIP() << "no nvcc matches these headers";
  for (const char* program : {"runtime_transcript", "runtime_transcript_per_thread"}) {
    const Transcript theirs = parse_transcript(run_on("vendor", program).out);
    const Transcript ours = parse_transcript(run_on("builtin", program).out);
    ASSERT_FALSE(theirs.empty());
    ASSERT_EQ(ours.size(), theirs.size());
    for (size_t i = 0; i < ours.size(); ++i) {
      EXPECT_EQ(ours[i].outcome, theirs[i].outcome) << program << ": " << ours[i].call;
      EXPECT_FALSE(starts_with(theirs[i].outcome, "FAILS")) << program << ": " << theirs[i].call;
    }
    std::cout << ours.size() << " calls\n";
  }
}

TEST_F(BesideNvidia, WhatAnOlderRuntimeLacksWorksThroughTheDriver) {
  if (!fs::exists(built("runtime_transcript"))) GTEST_SKIP() << "no nvcc matches these headers";
  const Outcome outcome = run_on("older runtime", "runtime_transcript");
  const Transcript transcript = parse_transcript(outcome.out);
  ASSERT_FALSE(transcript.empty());
  // That runtime could not launch their kernels, so libraries are refused.
  for (const Entry& entry : transcript) {
    EXPECT_TRUE(starts_with(entry.call, "libraries: ") || !starts_with(entry.outcome, "FAILS"))
        << entry.call;
  }
  for (const std::string& line : lines_of(outcome.err)) {
    EXPECT_TRUE(line.find("is unavailable") == std::string::npos ||
                starts_with(line, "cublas_lazy: cudaLibrary") ||
                starts_with(line, "cublas_lazy: cudaKernelSetAttributeForDevice"))
        << line;
  }
}

}  // namespace
}  // namespace cublas_lazy::test
