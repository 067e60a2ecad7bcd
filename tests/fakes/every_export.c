/* Whatever a fake does not define itself only notes that it was called. */
#include "fake.h"

#define FAKE_IS_FROM(major, minor, patch) (FAKE_VERSION >= (major)*10000 + (minor)*100 + (patch))

#define FAKE_FUNCTION(name)               \
  __attribute__((weak)) long name(void) { \
    fake_trace(#name);                    \
    return 0;                             \
  }

#include "fake_exports.inc"
