// Calls cuBLAS's routines, and prints what each call did.
//
//   cublas_transcript all                       the routines that it knows
//   cublas_transcript served                    the routines that this backend serves
//   cublas_transcript waiting ROUTINE...        what each waits for, in both pointer modes
//   cublas_transcript arguments ROUTINE...      the status and outputs of each edge case
//
// With SHOW_OUTPUTS set, a line of the changed elements follows each case.
#include <cublasXt.h>
#include <cublas_lazy/cublas_lazy.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "loader/base/text.hpp"
#include "tests/differential/observe.hpp"
#include "tests/differential/operands.hpp"

namespace cublas_lazy::test {
namespace {

/// With a stride of 0 in an output, several threads of a GPU write one place.
bool has_racing_writes(const Routine& routine, const Case& values) {
  const auto is_zero = [&](const std::string& name) {
    return routine.has(name) && values.at(name) == 0;
  };
  return std::any_of(
      routine.parameters.begin(), routine.parameters.end(), [&](const Parameter& one) {
        const std::string letter = one.name.substr(0, 1);
        return one.is_output && (is_zero("inc" + letter) || is_zero("stride" + letter));
      });
}

class Transcriber {
 public:
  Transcriber() {
    cublasCreate(&handle_);
    for (const Routine& routine : all_routines()) {
      if (contains(
              std::array{"cublasSgemm_v2", "cublasSgemmBatched", "cublasSgemv_v2", "cublasSdot_v2"},
              routine.name))
        flushers_.push_back(routine);
    }
  }

  void print_waiting(const Routine& routine) {
    Case values = valid_case(routine);
    for (const int mode : {CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE}) {
      values["mode"] = mode;
      const std::vector<Word> words = prepare(routine, values);
      int status = routine.call(words.data());
      const auto call = [&] { status = routine.call(words.data()); };
      const char* waiting = waiting_of(call, cudaStreamLegacy, patience_for(call));
      print_case(describe(routine, values),
                 concat(status, ", last error ", int{cudaGetLastError()}, ", ", waiting));
      if (!routine.has("handle") || routine.is_xt()) return;
    }
  }

  /// False if this process can go no further.
  bool print_outcome(const Routine& routine, const Case& values) {
    const std::vector<Word> words = prepare(routine, values);
    int status = 0;
    const int signal = fatal_signal_of([&] { status = routine.call(words.data()); });
    // A transfer that crashed may have overrun this program's memory first.
    const bool is_sound = (signal == 0 || (signal == SIGSEGV && routine.has("handle"))) &&
                          cudaDeviceSynchronize() == cudaSuccess;
    std::string outcome = concat(status, operands_.info());
    if (signal != 0 || !is_sound) {
      outcome = "crash";
    } else if (status == 0 && has_racing_writes(routine, values)) {
      outcome += ":race";
    } else if (status == 0 ? operands_.have_values_changed() : !operands_.are_outputs_untouched()) {
      outcome += concat(":", operands_.digest());
    }
    print_case(describe(routine, values), outcome);
    if (std::getenv("SHOW_OUTPUTS") != nullptr) std::puts(operands_.changes().c_str());
    if (is_sound && (signal != 0 || contains(failed_launches, status))) recover();
    return is_sound && abandoned_handles_ < 32;
  }

 private:
  /// Later calls would report the error that these leave in the runtimes inside cuBLAS and Lt.
  static constexpr std::array<int, 4> failed_launches{
      CUBLAS_STATUS_ALLOC_FAILED, CUBLAS_STATUS_MAPPING_ERROR, CUBLAS_STATUS_EXECUTION_FAILED,
      CUBLAS_STATUS_INTERNAL_ERROR};

  cublasXtHandle_t xt() {
    int device = 0;
    if (xt_ == nullptr && cublasXtCreate(&xt_) == CUBLAS_STATUS_SUCCESS) {
      cublasXtDeviceSelect(xt_, 1, &device);
      cublasXtSetBlockDim(xt_, 32);
    }
    return xt_;
  }

  void recover() {
    // The old one may have been left locked.
    cublasCreate(&handle_);
    xt_ = nullptr;
    ++abandoned_handles_;
    for (const Routine& routine : flushers_)
      routine.call(prepare(routine, valid_case(routine)).data());
    cudaDeviceSynchronize();
  }

  std::vector<Word> prepare(const Routine& routine, const Case& values) {
    if (routine.has("handle"))
      cublasSetPointerMode(handle_, static_cast<cublasPointerMode_t>(values.at("mode")));
    return operands_.arguments(routine, values,
                               routine.is_xt() ? static_cast<void*>(xt()) : handle_);
  }

  std::vector<Routine> flushers_;
  int abandoned_handles_ = 0;
  Operands operands_;
  cublasHandle_t handle_ = nullptr;
  cublasXtHandle_t xt_ = nullptr;
};

/// Only a new process can use the GPU after a fault, so this one is replaced.
void print_outcomes(const std::vector<Routine>& routines, char** command) {
  const char* given = std::getenv("CASES_DONE");
  const long done = given != nullptr ? std::atol(given) : 0;
  long count = 0;
  Transcriber transcriber;
  for (const Routine& routine : routines) {
    for (const Case& values : edge_cases(routine)) {
      if (++count <= done || transcriber.print_outcome(routine, values)) continue;
      setenv("CASES_DONE", std::to_string(count).c_str(), 1);
      execv("/proc/self/exe", command);
    }
  }
}

}  // namespace
}  // namespace cublas_lazy::test

int main(int count, char** words) try {
  using namespace cublas_lazy;
  using namespace cublas_lazy::test;
  const std::vector<std::string> arguments(words + 1, words + count);
  const std::string& task = arguments.at(0);
  std::vector<Routine> named;
  for (const Routine& routine : all_routines()) {
    if (contains(arguments, routine.name)) named.push_back(routine);
    const std::string symbol = routine.name;
    if (task == "all") std::puts(symbol.c_str());
    if (task == "served" &&
        cublas_lazy_function_service(symbol.c_str()) != CUBLAS_LAZY_SERVICE_MISSING)
      std::puts(symbol.c_str());
  }
  if (task == "arguments") print_outcomes(named, words);
  if (task == "waiting") {
    Transcriber transcriber;
    for (const Routine& routine : named) transcriber.print_waiting(routine);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
