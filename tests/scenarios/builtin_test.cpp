// When the builtin backend is used, and which kernels it gives to which driver and card.
#include <cublas_lazy/cublas_lazy.h>

#include <nlohmann/json.hpp>
#include <regex>

#include "loader/base/text.hpp"
#include "tests/support/node.hpp"
#include "tests/support/this_build.hpp"

namespace cublas_lazy::test {
namespace {

using nlohmann::json;

class WithOnlyADriver : public Node {
 protected:
  WithOnlyADriver() {
    fs::create_directory(scratch / "empty");
    search({scratch / "empty"});
    environment["FAKE_SHARED_BYTES"] = "232448";
  }

  std::vector<std::string> launches() const {
    std::vector<std::string> names;
    for (const std::string& line : lines_of(read_file(scratch / "trace"))) {
      std::string_view event = std::string_view(line).substr(0, line.find(' '));
      if (consume(event, "launch:"))
        names.emplace_back(event.substr(starts_with(event, "cublas_lazy_") ? 12 : 0));
    }
    return names;
  }

  std::vector<std::string> gemm_launches() const {
    std::vector<std::string> names = launches();
    const auto is_helper = [](const std::string& name) {
      return name.find("_gemm_") == std::string::npos;
    };
    names.erase(std::remove_if(names.begin(), names.end(), is_helper), names.end());
    return names;
  }

  json doctor() { return json::parse(run(built("cublas-lazy"), {"doctor", "--json"}).out); }

  /// With the reason for each.
  std::map<std::string, std::string> missing_from(const char* component) {
    std::map<std::string, std::string> missing;
    const json report = doctor();
    for (const json& group : report[component]["functions"]) {
      if (group["service"] != "missing") continue;
      for (const std::string name : group["names"]) missing[name] = group["reason"];
    }
    return missing;
  }
};

TEST_F(WithOnlyADriver, TheProgramComputesAndSaysSoOnce) {
  const Outcome outcome =
      probe({"malloc", "create", "product:0", "backend", "service:cublasSgemm"});
  EXPECT_THAT(outcome.values(),
              ElementsAre("0", "0", "0", "1 2", std::to_string(CUBLAS_LAZY_SERVICE_BUILTIN)));
  EXPECT_THAT(
      lines_of(outcome.err),
      ElementsAre(HasSubstr("using the builtin kernels and runtime, because no cuBLAS was found")));
  const json report = doctor();
  EXPECT_EQ(report["backend"], "builtin");
  EXPECT_EQ(report["runtime"]["backend"], "builtin");
  EXPECT_EQ(report["gpus"][0]["builtin_tier"], "tensor");
}

TEST_F(WithOnlyADriver, OneFunctionOfCublasAndLtIsMissingAndItsRefusalSaysWhatToInstall) {
  const auto missing = missing_from("cublas");
  EXPECT_THAT(missing, ElementsAre(testing::Pair("cublasUint8gemmBias",
                                                 HasSubstr("install NVIDIA's cuBLAS "))));
}

TEST_F(WithOnlyADriver, AtMost15FunctionsOfTheRuntimeAreMissingOutsideGraphics) {
  set_driver(13050, "8.0");
  std::vector<std::string> names;
  for (const auto& [name, reason] : missing_from("runtime")) {
    if (!std::regex_search(name, std::regex("GL|Graphics|VDPAU|_pt"))) names.push_back(name);
  }
  EXPECT_THAT(names, SizeIs(testing::Le(15U)));
}

TEST_F(WithOnlyADriver, TheReportSaysWhichCallsAnOldDriverLacksAndTheyAreRefusedByName) {
  set_driver(11010, "8.0");
  constexpr const char* reason = "it needs a driver for CUDA 11.2 or newer, this node has ";
  auto missing = missing_from("runtime");
  EXPECT_THAT(missing["cudaMemPoolTrimTo"], HasSubstr(reason));
  EXPECT_EQ(missing.count("cudaGraphUpload"), 0U);
  const Outcome outcome = probe({"trim_pool"});
  EXPECT_EQ(outcome["trim_pool"], "801");
  EXPECT_THAT(outcome.err, HasSubstr(concat("cudaMemPoolTrimTo is unavailable: ", reason)));
  EXPECT_THAT(traced("cuMemPoolTrimTo"), IsEmpty());
  environment["CUBLAS_LAZY_REQUIRE"] = "cudaMemPoolTrimTo";
  EXPECT_EQ(probe({"malloc"})["malloc"], "801");
}

TEST_F(WithOnlyADriver, ACallThatTheDriverShouldHaveAndLacksIsRefusedByName) {
  const Outcome outcome = probe({"new_graph"});
  EXPECT_EQ(outcome["new_graph"], "801");
  EXPECT_THAT(
      outcome.err,
      HasSubstr("cudaGraphCreate: the driver is too old (it lacks cuGraphCreate of CUDA 10.0)"));
}

TEST_F(WithOnlyADriver, OnlyTheKernelsThatACallNeedsAreCompiled) {
  probe({"create"});
  EXPECT_THAT(traced("cuModuleLoadDataEx"), IsEmpty());
  probe({"create", "product:0", "product:0", "product:2"});
  EXPECT_THAT(traced("cuModuleLoadDataEx"), SizeIs(2));
  EXPECT_THAT(launches(), SizeIs(3));
}

TEST_F(WithOnlyADriver, HopperGetsMachineCodeAndPtxOnlyIfItRefusesThat) {
  const auto cubins_and_loads = [&](int driver, const char* gpu) {
    set_driver(driver, gpu);
    EXPECT_THAT(probe({"create", "product:2"}).values(), Each("0"));
    EXPECT_THAT(launches(), SizeIs(1));
    return std::vector{traced("cubin").size(), traced("cuModuleLoadDataEx").size()};
  };
  EXPECT_THAT(cubins_and_loads(12030, "9.0"), ElementsAre(1, 1));
  EXPECT_THAT(cubins_and_loads(12020, "9.0"), ElementsAre(0, 1));
  EXPECT_THAT(cubins_and_loads(13000, "10.0"), ElementsAre(0, 1));
  environment["FAKE_CUBIN_STATUS"] = "209";
  EXPECT_THAT(cubins_and_loads(13000, "9.0"), ElementsAre(1, 2));
}

TEST_F(WithOnlyADriver, TheTierFollowsTheCardTheDriverAndTheSetting) {
  const std::tuple<int, const char*, const char*, const char*> nodes[] = {
      {10010, "3.5", "auto", "portable"},     {13000, "7.5", "portable", "portable"},
      {10010, "7.0", "auto", "volta"},        {10010, "7.5", "auto", "volta"},
      {10020, "7.5", "auto", "turing"},       {12040, "7.2", "tensor", "volta"},
      {13000, "9.0", "turing", "turing"},     {11000, "8.0", "auto", "tensor"},
      {11080, "9.0", "auto", "tensor"},       {12000, "9.0", "auto", "hopper"},
      {13000, "9.0", "auto", "hopper"},       {13000, "10.0", "hopper", "tensor"},
      {13000, "12.0", "auto", "tensor"},      {13000, "9.0", " Tensor", "tensor"},
      {13000, "9.0", "portable", "portable"}, {13000, "6.1", "hopper", "portable"}};
  for (const auto& [driver, gpu, setting, tier] : nodes) {
    set_driver(driver, gpu);
    environment["CUBLAS_LAZY_TIER"] = setting;
    const Outcome outcome = probe({"create", "product:1,4096,4096", "product:2,4096,4096"});
    const bool has_own_f64 = tier != std::string("volta") && tier != std::string("turing");
    EXPECT_THAT(gemm_launches(),
                ElementsAre(StartsWith(concat(has_own_f64 ? tier : "portable", "_gemm_f64")),
                            StartsWith(concat(tier, "_gemm_f16"))))
        << driver << " " << gpu << outcome.err;
  }
}

TEST_F(WithOnlyADriver, APlanThatTheDriverCannotServeGivesWayToAPlainOne) {
  set_driver(13000, "9.0");
  const auto launches_for = [&](const char* product) {
    EXPECT_THAT(probe({"create", product}).values(), Each("0"));
    return launches();
  };
  const char* long_and_thin = "product:0,32,100000";
  // It fills the fake's thousand multiprocessors, and so is not split.
  const char* unaligned = "product:2,16383,2047";
  EXPECT_THAT(launches_for(long_and_thin),
              ElementsAre(HasSubstr("gemm_f32"), "portable_split_k_reduce_f32"));
  EXPECT_THAT(launches_for(unaligned),
              ElementsAre("portable_pack_f16", StartsWith("hopper_gemm_f16_tn")));

  environment["FAKE_LARGEST_ALLOCATION"] = "1";
  EXPECT_THAT(launches_for(long_and_thin), ElementsAre(HasSubstr("gemm_f32")));
  EXPECT_THAT(launches_for(unaligned), ElementsAre(StartsWith("tensor_gemm_f16_nn")));

  environment["FAKE_MAP_STATUS"] = "1";
  EXPECT_THAT(launches_for("product:2,4096,4096"), ElementsAre(StartsWith("tensor_gemm_f16_nn")));
}

TEST_F(WithOnlyADriver, EachDeviceGetsItsOwnKernels) {
  set_driver(13000, "6.1,8.6,3.0");
  const Outcome outcome = probe(
      {"create", "product:2,512,512", "device:1", "product:2,512,512", "device:2", "product:2"});
  EXPECT_THAT(gemm_launches(),
              ElementsAre(StartsWith("portable_gemm_f16"), StartsWith("tensor_gemm_f16_nn")));
  EXPECT_EQ(outcome.values().back(), "8");
  EXPECT_THAT(outcome.err, HasSubstr("the builtin backend leaves out"));
}

TEST_F(WithOnlyADriver, WarmCompilesForEachKindOfCardAndSaysWhere) {
  set_driver(13000, "7.5,8.6,7.5,3.0");
  // The fake keeps no cache, so any folder with files in it stands for one.
  environment["CUDA_CACHE_PATH"] = scratch.path();
  const Outcome outcome = run(built("cublas-lazy"), {"warm", "--json"});
  ASSERT_EQ(outcome.exit_code, 0) << outcome.out;
  const json answer = json::parse(outcome.out);
  EXPECT_EQ(answer["cache"], environment["CUDA_CACHE_PATH"]);
  const json& gpus = answer["gpus"];
  ASSERT_THAT(gpus, SizeIs(2));
  EXPECT_EQ(gpus[0]["tier"], "turing");
  EXPECT_EQ(gpus[1]["tier"], "tensor");
  EXPECT_THAT(traced("cuModuleLoadDataEx"),
              SizeIs(gpus[0]["kernels"].get<size_t>() + gpus[1]["kernels"].get<size_t>()));
  EXPECT_THAT(launches(), IsEmpty());
}

TEST_F(WithOnlyADriver, WarmFailsWhereNothingIsKept) {
  set_driver(13000, "6.1");
  const auto complaint = [&] {
    const Outcome outcome = run(built("cublas-lazy"), {"warm"});
    EXPECT_EQ(outcome.exit_code, 1);
    return outcome.err;
  };
  environment["CUDA_CACHE_PATH"] = scratch / "empty";
  EXPECT_THAT(complaint(), HasSubstr("the driver kept nothing in"));
  environment["FAKE_COMPILER_LOG"] = "out of registers";
  EXPECT_THAT(complaint(), HasSubstr("out of registers"));
  environment["CUDA_CACHE_DISABLE"] = "1";
  EXPECT_THAT(complaint(), HasSubstr("CUDA_CACHE_DISABLE"));
}

TEST_F(WithOnlyADriver, ACardOrADriverThatIsTooOldIsNamed) {
  set_driver(10020, "3.0");
  EXPECT_THAT(probe({"reason"})["reason"], HasSubstr("needs capability 3.5"));
  set_driver(10000, "7.0");
  EXPECT_THAT(probe({"reason"})["reason"], HasSubstr("needs a driver for CUDA 10.1"));
}

TEST_F(WithOnlyADriver, ACompileFailureGivesTheDriversLog) {
  environment["FAKE_COMPILER_LOG"] = "ptxas fatal: out of registers";
  const Outcome outcome = probe({"create", "product:0"});
  EXPECT_EQ(outcome["product"], "13");
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("could not compile"), HasSubstr("ptxas fatal: out of registers")));
}

TEST_F(WithOnlyADriver, DoctorIsNotReadyWhereNoKernelCompiles) {
  environment["FAKE_COMPILER_LOG"] = "the compiler is broken";
  const Outcome broken = tool({"doctor"});
  EXPECT_EQ(broken.exit_code, 1);
  EXPECT_THAT(broken.out, AllOf(StartsWith("Cannot compute"), HasSubstr("the compiler is broken")));
  EXPECT_EQ(doctor()["available"], false);
  environment.erase("FAKE_COMPILER_LOG");
  EXPECT_EQ(tool({"doctor"}).exit_code, 0);
}

TEST_F(WithOnlyADriver, WithTheJitDisabledTheFirstCallFailsOrTheCpuStepsIn) {
  for (const char* variable : {"CUDA_DISABLE_PTX_JIT", "CUDA_DISABLE_JIT"}) {
    environment[variable] = "1";
    environment["CUBLAS_LAZY_BACKEND"] = "";
    EXPECT_THAT(tool({"doctor"}).out,
                AllOf(StartsWith("Cannot compute"), HasSubstr(concat(variable, "=1"))));
    EXPECT_EQ(probe({"create"})["create"], "1");
    environment["CUBLAS_LAZY_BACKEND"] = "builtin,cpu";
    EXPECT_EQ(doctor()["backend"], "cpu");
    environment[variable] = "0";
    EXPECT_EQ(doctor()["backend"], "builtin");
  }
}

TEST_F(WithOnlyADriver, AFullGpuIsAnAllocationFailure) {
  environment["FAKE_FREE_MIB"] = "0";
  EXPECT_THAT(probe({"create", "malloc", "last_error"}).values(), ElementsAre("3", "2", "2"));
}

TEST_F(WithOnlyADriver, WhatItLacksIsRefusedByName) {
  const Outcome outcome = probe({"unmap_graphics"});
  EXPECT_EQ(outcome["unmap_graphics"], "801");
  EXPECT_THAT(
      outcome.err,
      HasSubstr("cudaGraphicsUnmapResources is unavailable: the builtin backend does not have it"));
  environment["CUBLAS_LAZY_REQUIRE"] = "cublasUint8gemmBias";
  EXPECT_THAT(probe({"malloc", "create"}).values(), ElementsAre("801", "1"));
}

TEST_F(WithOnlyADriver, AQuestionAboutVersionsDoesNotStartCuda) {
  add_nvml();
  EXPECT_EQ(probe({"version", "runtime_version", "fork", "create"})["create"], "0");
}

TEST_F(WithOnlyADriver, TheCpuStillStepsInIfTheDriverFailsLater) {
  add_nvml();
  environment["CUBLAS_LAZY_BACKEND"] = "builtin,cpu";
  environment["FAKE_INIT_STATUS"] = "999";
  EXPECT_EQ(probe({"version", "lt_layout", "create", "backend"})["backend"], "1 3");
}

TEST_F(WithOnlyADriver, AProgramsOwnKernelIsLaunched) {
  if (!fs::exists(built("whole_program_shared"))) GTEST_SKIP() << "no nvcc matches these headers";
  EXPECT_EQ(probe({"launch", "launch"}, built("whole_program_shared"))["launch"], "ok");
  EXPECT_THAT(launches(), ElementsAre("_Z3addPff", "_Z3addPff"));
  EXPECT_THAT(traced("cuModuleLoadDataEx"), SizeIs(1));
}

using WithAToolkit = WithOnlyADriver;

TEST_F(WithAToolkit, ThatHasNoCodeForTheCardTheBuiltinKernelsComeAtOnce) {
  search({fake_kit("11.2")});
  set_driver(12000, "9.0");
  const Outcome outcome = probe({"malloc", "create", "product:0"});
  EXPECT_THAT(outcome.values(), Each("0"));
  EXPECT_THAT(lines_of(outcome.err),
              ElementsAre(AllOf(HasSubstr("using the builtin kernels, because"),
                                HasSubstr("no native code"))));
  EXPECT_THAT(libraries_loaded(), ElementsAre(StartsWith("libcudart")));

  environment["CUBLAS_LAZY_BACKEND"] = "vendor";
  EXPECT_THAT(lines_of(probe({"create"}).err), ElementsAre(HasSubstr("may wait minutes")));
  EXPECT_THAT(traced("cublasCreate_v2"), SizeIs(1));
}

TEST_F(WithAToolkit, TheOrderOfTheBackendsDecides) {
  search({fake_kit("12.4")});
  environment["CUBLAS_LAZY_BACKEND"] = "builtin,vendor";
  const Outcome outcome = probe({"create", "malloc", "backend"});
  EXPECT_EQ(outcome["backend"], "1 2");
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(libraries_loaded(), IsEmpty());
  environment["CUBLAS_LAZY_REQUIRE"] = "cublasUint8gemmBias";
  EXPECT_EQ(probe({"backend"})["backend"], "1 1");
}

TEST_F(WithAToolkit, WhoseRuntimeIsOlderThanTheDriverANewerCallGoesToTheDriver) {
  search({fake_kit("10.2")});
  set_driver(13000, "7.0");
  EXPECT_THAT(probe({"malloc", "trim_pool", "service:cudaMemPoolTrimTo"}).values(),
              ElementsAre("0", "0", std::to_string(CUBLAS_LAZY_SERVICE_BUILTIN)));
  EXPECT_THAT(traced("cudaMalloc"), SizeIs(1));
  EXPECT_THAT(traced("cuMemPoolTrimTo"), SizeIs(1));
  // That runtime could not launch a library's kernels.
  EXPECT_NE(probe({"service:cudaLibraryLoadData"})["service"],
            std::to_string(CUBLAS_LAZY_SERVICE_BUILTIN));
  environment["CUBLAS_LAZY_BACKEND"] = "vendor";
  EXPECT_EQ(probe({"trim_pool"})["trim_pool"], "801");
  environment.erase("CUBLAS_LAZY_BACKEND");
  set_driver(11010, "7.0");
  EXPECT_EQ(probe({"trim_pool"})["trim_pool"], "801");
}

TEST_F(WithAToolkit, ThatLoadsLaterChangesNothing) {
  environment.erase("CUBLAS_LAZY_PATH");
  environment["CUBLAS_LAZY_VERSION"] = "12.4.77";
  const std::string library = fake_kit("unique") / "libcublas.so.12";
  const Outcome outcome =
      probe({"create", "load:" + (fake_kit("unique") / "libcublasLt.so.12").string(),
             "load:" + library, "backend"});
  EXPECT_THAT(outcome.values(), ElementsAre("0", "0", "0", "1 2"));
}

TEST_F(WithAToolkit, WhosePtxasIsOfAnotherReleaseOurKernelsAreUnaffected) {
  for (const auto& [name, release] : {std::pair("nvcc", "12.4"), std::pair("ptxas", "12.0")}) {
    const fs::path tool =
        write_file(scratch / "bin" / name,
                   concat("#!/bin/sh\necho 'release ", release, ", V", release, ".1'\n"));
    fs::permissions(tool, fs::perms::owner_all);
  }
  environment["PATH"] = scratch / "bin";
  EXPECT_THAT(doctor()["warnings"].dump(), AllOf(HasSubstr("ptxas 12.0"), HasSubstr("nvcc 12.4"),
                                                 HasSubstr("unresolved externs")));
  EXPECT_EQ(probe({"create", "product:0"})["product"], "0");
  size_t kernels = 0;
  for (const fs::path& file :
       fs::recursive_directory_iterator(fs::path(source_folder) / "src/backends/gpu/generated")) {
    if (file.extension() != ".ptx") continue;
    EXPECT_THAT(read_file(file), Not(HasSubstr(".extern .func"))) << file;
    ++kernels;
  }
  EXPECT_GT(kernels, 40U);
}

class BesideACublas : public WithOnlyADriver {
 protected:
  BesideACublas() {
    search({fake_kit("12.4")});
    environment["CUBLAS_LAZY_DISABLE"] = "cublasGemmEx";
  }
};

TEST_F(BesideACublas, OurKernelsComputeADisabledFunctionAndTheReportSaysSo) {
  const Outcome outcome =
      probe({"create", "product:0,64,64", "service:cublasGemmEx", "service:cublasSgemm"});
  EXPECT_THAT(outcome.values(), ElementsAre("0", "0", std::to_string(CUBLAS_LAZY_SERVICE_BUILTIN),
                                            std::to_string(CUBLAS_LAZY_SERVICE_NATIVE)));
  EXPECT_THAT(traced("cublasGemmEx"), IsEmpty());
  EXPECT_THAT(launches(), ElementsAre(HasSubstr("gemm_f32"), "portable_split_k_reduce_f32"));
  const json report = doctor();
  EXPECT_EQ(report["backend"], "vendor");
  EXPECT_THAT(report["cublas"]["functions"],
              testing::Contains(json{{"service", "builtin"},
                                     {"reason", "disabled by CUBLAS_LAZY_DISABLE"},
                                     {"count", 1},
                                     {"names", {"cublasGemmEx"}}}));
}

TEST_F(BesideACublas, TheyFollowTheHandlesMathMode) {
  probe({"create", "product:0,4096,4096", "math_mode:3", "product:0,4096,4096"});
  EXPECT_THAT(gemm_launches(), ElementsAre(HasSubstr("gemm_f32"), HasSubstr("gemm_tf32")));
}

TEST_F(BesideACublas, TheyDoNotInStrictModeOrWithoutACompiler) {
  const auto expect_refusal = [&] {
    EXPECT_THAT(probe({"create", "product:0"}).values(), ElementsAre("0", "15"));
    EXPECT_THAT(launches(), IsEmpty());
  };
  environment["CUBLAS_LAZY_BACKEND"] = "vendor";
  expect_refusal();
  environment.erase("CUBLAS_LAZY_BACKEND");
  environment["CUDA_DISABLE_PTX_JIT"] = "1";
  expect_refusal();
}

}  // namespace
}  // namespace cublas_lazy::test
