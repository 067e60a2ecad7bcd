/* The runtime's side of nvcc's registration calls. Only a registered kernel can be launched. */
#include "fake.h"

enum { MOST_KERNELS = 64, INVALID_DEVICE_FUNCTION = 98 };

static struct {
  void** module;
  const void* kernel;
} kernels[MOST_KERNELS];

struct three {
  unsigned x, y, z;
};

int fake_record(int status);

/* NOLINTBEGIN(bugprone-reserved-identifier): the names are nvcc's. */
void** __cudaRegisterFatBinary(void* fat_binary) {
  fake_trace("add_module");
  return fat_binary;
}

void __cudaRegisterFatBinaryEnd(void) { fake_trace("end_module"); }

void __cudaRegisterVar(void) { fake_trace("add_variable"); }

void __cudaRegisterFunction(void** module, const void* kernel) {
  fake_trace("add_kernel");
  for (int i = 0; i < MOST_KERNELS; ++i) {
    if (kernels[i].module != NULL) continue;
    kernels[i].module = module;
    kernels[i].kernel = kernel;
    return;
  }
}

void __cudaUnregisterFatBinary(void** module) {
  fake_trace("remove_module");
  for (int i = 0; i < MOST_KERNELS; ++i) {
    if (kernels[i].module == module) kernels[i].module = NULL;
  }
}
/* NOLINTEND(bugprone-reserved-identifier) */

static int launch(const void* kernel, struct three block) {
  for (int i = 0; i < MOST_KERNELS; ++i) {
    if (kernels[i].module != NULL && kernels[i].kernel == kernel && block.x > 0) return 0;
  }
  return fake_record(INVALID_DEVICE_FUNCTION);
}

int cudaLaunchKernel(const void* kernel, struct three grid, struct three block) {
  (void)grid;
  fake_trace(__func__);
  return launch(kernel, block);
}

int cudaLaunchKernel_ptsz(const void* kernel, struct three grid, struct three block) {
  (void)grid;
  fake_trace(__func__);
  return launch(kernel, block);
}
