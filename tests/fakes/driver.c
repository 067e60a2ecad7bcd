#include "fake.h"

FAKE_TRACE_LOADING

enum { NOT_INITIALIZED = 3, DEINITIALIZED = 4, NO_DEVICE = 100, INVALID_CONTEXT = 201 };
enum { CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76, MOST_SHARED_BYTES = 97 };

static _Atomic pid_t started_in;

int cuDriverGetVersion(int* version) {
  *version = fake_setting("FAKE_DRIVER_CUDA", 13000);
  return 0;
}

/* As with the real driver, a child cannot use CUDA once its parent has started it. */
int cuInit(unsigned flags) {
  (void)flags;
  fake_trace(__func__);
  if (started_in != 0 && started_in != getpid()) return NOT_INITIALIZED;
  if (fake_setting("FAKE_SHUT_DOWN", 0) != 0) return DEINITIALIZED;
  Dl_info self;
  dladdr((const void*)&started_in, &self);
  if (strstr(self.dli_fname, "compat") != NULL) {
    /* As the real one does. */
    if (getenv("FAKE_COMPAT_STAYS") != NULL) dlopen(self.dli_fname, RTLD_NOW);
    const int status = fake_setting("FAKE_COMPAT_STATUS", 0);
    if (status != 0) return status;
  }
  const int status = fake_setting("FAKE_INIT_STATUS", fake_gpu_count() > 0 ? 0 : NO_DEVICE);
  if (status == 0) started_in = getpid();
  return status;
}

int cuDeviceGetCount(int* count) {
  if (started_in != getpid()) return NOT_INITIALIZED;
  *count = fake_gpu_count();
  return 0;
}

int cuDeviceGet(int* device, int index) {
  *device = index;
  return 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  *value = attribute == CAPABILITY_MAJOR   ? fake_capability(device) / 10
           : attribute == CAPABILITY_MINOR ? fake_capability(device) % 10
                                           : 1000 + attribute;
  if (attribute == MOST_SHARED_BYTES) *value = fake_setting("FAKE_SHARED_BYTES", *value);
  return 0;
}

int cuFuncGetAttribute(int* value, int attribute) {
  *value = 1000 + attribute;
  return 0;
}

int cuDeviceGetName(char* name, int size, int device) {
  snprintf(name, (size_t)size, "Fake %d", fake_capability(device));
  return 0;
}

int cuMemGetInfo_v2(size_t* available, size_t* total) {
  const int mebibytes = fake_setting("FAKE_FREE_MIB", -1);
  if (mebibytes < 0) return INVALID_CONTEXT;
  *available = (size_t)mebibytes << 20;
  *total = (size_t)16384 << 20;
  return 0;
}
