// Calls every entry point with zeros, and prints "name=service" for each. Only fakes survive that;
// with an argument it only asks.
#include <cublas_lazy/cublas_lazy.h>
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "src/core/signatures.hpp"

namespace {

template <class Signature>
struct Zeros;

template <class Result, class... Arguments>
struct Zeros<Result(Arguments...)> {
  static void call(void* address) {
    reinterpret_cast<Result (*)(Arguments...)>(address)(Arguments()...);
  }
};

struct Entry {
  const char* name;
  void (*call)(void*);
};

#define CUBLAS_LAZY_ENTRY(Result, name, parameters, arguments) \
  {#name, Zeros<cublas_lazy::signature_##name>::call},
constexpr Entry entries[] = {
#include "src/core/blas_entries.hpp"
#include "src/core/runtime_entries.hpp"
};

}  // namespace

int main(int argc, char** /*argv*/) {
  for (const Entry& entry : entries) {
    void* address = dlsym(RTLD_DEFAULT, entry.name);
    if (address == nullptr) return 1;
    if (argc == 1) {
      std::ofstream(std::getenv("FAKE_TRACE"), std::ios::app) << "calling " << entry.name << "\n";
      // Once through the resolver and once through the slot.
      entry.call(address);
      entry.call(address);
    }
    std::printf("%s=%d\n", entry.name, cublas_lazy_function_service(entry.name));
  }
}
