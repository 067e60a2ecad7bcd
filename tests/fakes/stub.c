/* Like the libraries in a toolkit's stubs folder: the right soname, and nothing behind it. */
#include "fake.h"

FAKE_TRACE_LOADING

int cuDriverGetVersion(void) { return 34; }

int cuInit(void) { return 34; }

int cublasCreate_v2(void) {
  puts("this is the stub version");
  return 50;
}
