/* A program that could compute and does not. With an argument it prints its peak memory in KiB. */
#include <stdio.h>

#ifndef IDLE_WITHOUT_CUDA
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#endif

int main(int argc, char** argv) {
  (void)argv;
#ifndef IDLE_WITHOUT_CUDA
  if (argc > 2) return (int)cublasCreate(NULL) + (int)cudaFree(NULL);
#endif
  FILE* status = argc > 1 ? fopen("/proc/self/status", "r") : NULL;
  if (status == NULL) return 0;
  char line[256];
  long peak = 0;
  while (fgets(line, sizeof line, status) != NULL) {
    if (sscanf(line, "VmHWM: %ld", &peak) == 1) printf("peak=%ld\n", peak);
  }
  return fclose(status);
}
