// Says why the netlib testers are skipped, if they are.
#include <cstdio>

#include "tests/support/machine.hpp"

int main() {
  const std::string lack = cublas_lazy::test::this_machine().lacks_gpu();
  if (!lack.empty()) std::printf("skipped: %s\n", lack.c_str());
  return lack.empty() ? 0 : 1;
}
