/* Asks for NVIDIA's libraries in the ways that its macros name, and prints what it got. The tests
 * of `run` build it anew for each case, as a program or as a plug-in. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int cublasCreate_v2(void** handle);
int cublasGetProperty(int property, int* value);
int cublasLtCreate(void** handle);
int cublasLtGetProperty(int property, int* value);
int cudaMalloc(void** memory, size_t size);

#ifdef CALLS
int CALLS(void);
int call_what_no_header_declares(void) { return CALLS(); }
#endif

int use_cublas(int (*create)(void**), int (*get_property)(int, int*)) {
  void* handle = NULL;
  int major = 0;
  const int status = create(&handle) | get_property(0, &major);
  printf("cublas=%d\n", major);
  return status;
}

/* The first of these that loads. */
int open_cublas(const char* const* names) {
  void* library = NULL;
  while (library == NULL && *names != NULL) library = dlopen(*names++, RTLD_NOW);
  if (library == NULL) return puts(dlerror());
  int (*create)(void**) = NULL;
  int (*get_property)(int, int*) = NULL;
  *(void**)&create = dlsym(library, "cublasCreate_v2");
  *(void**)&get_property = dlsym(library, "cublasGetProperty");
  return create == NULL || get_property == NULL || use_cublas(create, get_property);
}

int work(void) {
  int status = 0;
#ifdef LINKS_CUBLAS
  status |= use_cublas(cublasCreate_v2, cublasGetProperty);
#endif
#ifdef LINKS_LT
  int major = 0;
  void* handle = NULL;
  status |= cublasLtCreate(&handle) | cublasLtGetProperty(0, &major);
  printf("lt=%d\n", major);
#endif
#ifdef LINKS_RUNTIME
  void* memory = NULL;
  status |= cudaMalloc(&memory, 8);
#endif
#ifdef OPENS
  const char* const names[] = {OPENS, NULL};
  status |= open_cublas(names);
#endif
#ifdef GIVES_UP_BESIDE
  status |= dlopen(GIVES_UP_BESIDE, RTLD_NOW) != NULL;
#endif
  return status;
}

#ifndef PLUGIN
/* Each argument is a plug-in. */
int main(int argc, char** argv) {
  int status = work();
  for (int index = 1; index < argc; ++index) {
    void* plugin = dlopen(argv[index], RTLD_NOW);
    int (*its_work)(void) = NULL;
    if (plugin != NULL) *(void**)&its_work = dlsym(plugin, "work");
    status |= its_work != NULL ? its_work() : puts(dlerror());
  }
  FILE* maps = fopen("/proc/self/maps", "r");
  if (maps == NULL) return 1;
  for (char line[4096]; fgets(line, sizeof line, maps) != NULL;) {
    if (strchr(line, '/') != NULL) printf("mapped=%s", strchr(line, '/'));
  }
  fclose(maps);
  return status != 0;
}
#endif
