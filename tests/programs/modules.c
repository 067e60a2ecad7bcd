/* A program that links cublas_lazy, and has modules that do too act in turn. Prints each result.
 *
 *   modules FILE... 1:load 0:create 1:use 1:unload
 *
 * Module 0 is the program, and module 1 the first file. `unload` gives whether it stayed loaded. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "module.h"

Act act;

int main(int count, char** words) {
  void* modules[10] = {NULL};
  struct Goods goods = {NULL, NULL, NULL, NULL};
  for (int i = 1; i < count; ++i) {
    if (words[i][0] > '9' || words[i][1] != ':') continue;
    const int module = words[i][0] - '0';
    const char* action = words[i] + 2;
    int result = 0;
    if (strcmp(action, "load") == 0) {
      modules[module] = dlopen(words[module], RTLD_NOW);
      result = modules[module] == NULL;
    } else if (strcmp(action, "unload") == 0) {
      dlclose(modules[module]);
      result = dlopen(words[module], RTLD_NOW | RTLD_NOLOAD) != NULL;
    } else {
      Act* acts = act;
      if (module != 0) *(void**)&acts = dlsym(modules[module], "act");
      result = acts(action, &goods);
    }
    printf("%s=%d\n", words[i], result);
  }
  return 0;
}
