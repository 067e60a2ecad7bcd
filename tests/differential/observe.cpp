#include "tests/differential/observe.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <future>
#include <stdexcept>

namespace cublas_lazy::test {
namespace {

sigjmp_buf before_the_call;

/// The streams are held up through the driver, so that the libraries under test have no part in it.
template <class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  void* function = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
  if (reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) != 0)
    throw std::runtime_error(name);
}

struct Gates {
  Gates() {
    call_driver("cuMemHostAlloc", &opened, sizeof *opened, cudaHostAllocMapped);
    call_driver("cuStreamCreate", &unrelated, cudaStreamNonBlocking);
  }

  std::atomic<unsigned>* opened = nullptr;
  cudaStream_t unrelated = nullptr;
};

}  // namespace

void print_case(const std::string& call, const std::string& outcome) {
  std::printf("\n@ %s -> %s\n", call.c_str(), outcome.c_str());
  std::fflush(stdout);
}

int fatal_signal_of(const std::function<void()>& call) {
  constexpr std::array signals{SIGSEGV, SIGABRT, SIGFPE, SIGALRM};
  const int caught = sigsetjmp(before_the_call, 1);
  if (caught == 0) {
    for (const int number : signals)
      std::signal(number, [](int raised) { siglongjmp(before_the_call, raised); });
    alarm(8);
    call();
  }
  alarm(0);
  for (const int number : signals) std::signal(number, SIG_DFL);
  return caught;
}

const char* waiting_of(const std::function<void()>& call, cudaStream_t own,
                       std::chrono::microseconds patience) {
  static const Gates gates;
  constexpr unsigned at_least = 0;
  *gates.opened = 0;
  call_driver("cuStreamWaitValue32_v2", own, gates.opened, 1U, at_least);
  call_driver("cuStreamWaitValue32_v2", gates.unrelated, gates.opened, 2U, at_least);
  std::promise<void> returned;
  std::future<void> opener = std::async(std::launch::async, [&, seen = returned.get_future()] {
    for (const unsigned gate : {1U, 2U}) {
      seen.wait_for(gate * patience);
      *gates.opened = gate;
    }
  });
  call();
  const unsigned opened = *gates.opened;
  returned.set_value();
  opener.get();
  call_driver("cuCtxSynchronize");
  return opened == 0 ? "no wait" : opened == 1 ? "waits for the stream" : "waits for the device";
}

std::chrono::microseconds patience_for(const std::function<void()>& call) {
  using namespace std::chrono;
  const auto start = steady_clock::now();
  call();
  return milliseconds(12) + 6 * duration_cast<microseconds>(steady_clock::now() - start);
}

}  // namespace cublas_lazy::test
