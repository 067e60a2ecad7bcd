/* A module that imports cuBLAS and the runtime, or with OPENS loads cuBLAS when it is called. */
#include <windows.h>

int cublasGetProperty(int property, int* value);
int cudaRuntimeGetVersion(int* version);

__declspec(dllexport) int major(void) {
  int value = 0;
#ifdef OPENS
  HMODULE cublas = LoadLibraryA("cublas64_13");
  FARPROC get_property = cublas != NULL ? GetProcAddress(cublas, "cublasGetProperty") : NULL;
  if (get_property != NULL) ((int (*)(int, int*))(void (*)(void))get_property)(0, &value);
#else
  cudaRuntimeGetVersion(&value);
  cublasGetProperty(0, &value);
#endif
  return value;
}
