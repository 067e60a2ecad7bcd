/* The driver's side of the builtin backend: contexts, memory, and code that is loaded but never
 * run. */
#include "fake.h"

#include <limits.h>

enum {
  OUT_OF_MEMORY = 2,
  DEINITIALIZED = 4,
  INVALID_CONTEXT = 201,
  INVALID_PTX = 218,
  UNSUPPORTED_PTX = 222
};

static char contexts[16];
static _Thread_local char* current;
static _Thread_local char* pushed_aside[8];
static _Thread_local size_t pushes;

int cuDevicePrimaryCtxRetain(char** context, int device) {
  *context = &contexts[device];
  return fake_setting("FAKE_FREE_MIB", 1) == 0 ? OUT_OF_MEMORY : 0;
}

int cuCtxSetCurrent(char* context) {
  current = context;
  return 0;
}

int cuCtxPushCurrent_v2(char* context) {
  if (pushes == sizeof pushed_aside / sizeof *pushed_aside) return OUT_OF_MEMORY;
  pushed_aside[pushes++] = current;
  current = context;
  return 0;
}

int cuCtxPopCurrent_v2(char** context) {
  if (pushes == 0) return INVALID_CONTEXT;
  *context = current;
  current = pushed_aside[--pushes];
  return 0;
}

int cuCtxGetCurrent(char** context) {
  *context = current;
  return 0;
}

int cuCtxGetApiVersion(void) { return fake_setting("FAKE_SHUT_DOWN", 0) != 0 ? DEINITIALIZED : 0; }

int cuCtxGetDevice(int* device) {
  if (fake_setting("FAKE_SHUT_DOWN", 0) != 0) return DEINITIALIZED;
  if (current == NULL) return INVALID_CONTEXT;
  *device = (int)(current - contexts);
  return 0;
}

int cuMemAlloc_v2(char** memory, size_t size) {
  static _Atomic size_t made;
  if (size > (size_t)fake_setting("FAKE_LARGEST_ALLOCATION", INT_MAX)) return OUT_OF_MEMORY;
  *memory = (char*)(++made * 256); /* NOLINT(performance-no-int-to-ptr): nothing reads it. */
  return 0;
}

int cuMemPoolTrimTo(void) {
  fake_trace(__func__);
  return 0;
}

int cuEventCreate(void) { return 0; }
int cuEventRecord(void) { return 0; }
int cuStreamWaitEvent(void) { return 0; }

int cuPointerGetAttribute(size_t* number, int attribute, size_t memory) {
  (void)attribute;
  *number = memory;
  return 0;
}

/* The newest PTX that a driver reads, times ten, by NVIDIA's table. */
static int newest_ptx(void) {
  const int cuda = fake_setting("FAKE_DRIVER_CUDA", 13000);
  return cuda < 11000 ? 63 + cuda % 1000 / 10 : (cuda / 1000 - 4) * 10 + cuda % 1000 / 10;
}

static _Atomic int launches;

/* Compiling FAKE_SLOW_KERNEL ends only after a launch. True if none came. */
static int is_held_up(const char* image) {
  const char* slow = getenv("FAKE_SLOW_KERNEL");
  if (slow == NULL || strstr(image, slow) == NULL) return 0;
  for (int waited = 0; launches == 0 && waited < 10000; ++waited) usleep(1000);
  return launches == 0;
}

int cuModuleLoadDataEx(const char** module, const char* image, unsigned count, const int* options,
                       char** values) {
  const char* version = strstr(image, ".version ");
  int major = 0;
  int minor = 0;
  int target = 0;
  fake_trace(__func__);
  if (strncmp(image, "\177ELF", 4) == 0) {
    fake_trace("cubin");
    if (fake_setting("FAKE_CUBIN_STATUS", 0) != 0) return fake_setting("FAKE_CUBIN_STATUS", 0);
  }
  if (is_held_up(image)) return INVALID_PTX;
  if (version != NULL &&
      sscanf(version, ".version %d.%d .target sm_%d", &major, &minor, &target) == 3) {
    if (major * 10 + minor > newest_ptx()) return UNSUPPORTED_PTX;
    const int capability = fake_capability((int)(current - contexts));
    const int is_for_one_card = strstr(version, "sm_90a") != NULL;
    if (is_for_one_card ? target != capability : target > capability) return INVALID_PTX;
  }
  for (unsigned i = 0; i < count && getenv("FAKE_COMPILER_LOG") != NULL; ++i) {
    if (options[i] != 5) continue;
    snprintf(values[i], 100, "%s\n", getenv("FAKE_COMPILER_LOG"));
    return INVALID_PTX;
  }
  *module = image;
  return 0;
}

int cuModuleGetFunction(const char** function, const char* module, const char* name) {
  static char names[64][64];
  static _Atomic int count;
  (void)module;
  char* kept = names[count++ % 64];
  snprintf(kept, sizeof names[0], "launch:%s", name);
  *function = kept;
  return 0;
}

int cuModuleGetGlobal_v2(void) { return 0; }

int cuModuleUnload(void) {
  fake_trace(__func__);
  return 0;
}

int cuFuncSetAttribute(void) { return 0; }

int cuLaunchKernel(const char* function) {
  fake_trace(function);
  ++launches;
  return 0;
}

int cuLaunchKernelEx(const void* configuration, const char* function) {
  (void)configuration;
  fake_trace(__func__);
  return cuLaunchKernel(function);
}

int cuTensorMapEncodeTiled(void) { return fake_setting("FAKE_MAP_STATUS", 0); }

int cuDeviceTotalMem_v2(size_t* bytes) {
  *bytes = (size_t)16384 << 20;
  return 0;
}
