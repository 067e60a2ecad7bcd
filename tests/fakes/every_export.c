/* Whatever a fake does not define itself only notes that it was called. */
#include "fake.h"

#define FAKE_FUNCTION(name)               \
  __attribute__((weak)) long name(void) { \
    fake_trace(#name);                    \
    return 0;                             \
  }

#include "fake_exports.inc"
