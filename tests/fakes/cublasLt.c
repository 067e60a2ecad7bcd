#include "fake.h"

FAKE_TRACE_LOADING

int cublasLtGetProperty(int property, int* value) {
  const int parts[] = {FAKE_VERSION / 10000, FAKE_VERSION / 100 % 100, FAKE_VERSION % 100};
  fake_trace(__func__);
  if (value == NULL || property < 0 || property > 2) return 7;
  *value = parts[property];
  return 0;
}
