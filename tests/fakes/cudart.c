#include "fake.h"

FAKE_TRACE_LOADING

static _Thread_local int last_error;

int fake_record(int status) {
  if (status != 0) last_error = status;
  return status;
}

int cudaRuntimeGetVersion(int* version) {
  fake_trace(__func__);
  if (FAKE_VERSION < 120000 && fake_start_driver() != 0) return fake_record(35);
  if (version == NULL) return 1;
  *version = FAKE_VERSION / 10000 * 1000 + FAKE_VERSION / 100 % 100 * 10;
  return 0;
}

int cudaMalloc(void** memory, size_t size) {
  static char arena[256];
  fake_trace(__func__);
  const int status = size > sizeof arena ? 2 : fake_start_driver();
  if (status == 0 && memory != NULL) *memory = arena;
  return fake_record(status);
}

int cudaPeekAtLastError(void) {
  fake_trace(__func__);
  return last_error;
}

int cudaGetLastError(void) {
  fake_trace(__func__);
  const int status = last_error;
  last_error = 0;
  return status;
}

#if FAKE_VERSION >= 110000
int cudaGetFuncBySymbol(const void** function, const void* kernel) {
  fake_trace(__func__);
  if (function != NULL) *function = kernel;
  return 0;
}
#endif
