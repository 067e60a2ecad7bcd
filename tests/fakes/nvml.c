#include "fake.h"

static const char devices[16];

static int index_of(const char* device) { return (int)(device - devices); }

int nvmlInit_v2(void) { return 0; }

int nvmlShutdown(void) { return 0; }

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = (unsigned)fake_gpu_count();
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, const char** device) {
  *device = &devices[index];
  return 0;
}

int nvmlDeviceGetCudaComputeCapability(const char* device, int* major, int* minor) {
  *major = fake_capability(index_of(device)) / 10;
  *minor = fake_capability(index_of(device)) % 10;
  return 0;
}

int nvmlDeviceGetName(const char* device, char* name, unsigned size) {
  snprintf(name, size, "Fake %d", fake_capability(index_of(device)));
  return 0;
}

int nvmlDeviceGetUUID(const char* device, char* uuid, unsigned size) {
  snprintf(uuid, size, "GPU-%d", index_of(device));
  return 0;
}
