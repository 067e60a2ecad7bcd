/* What modules.c asks of each module that links cublas_lazy. */
#pragma once

/* What passes from one module to another. */
struct Goods {
  void* handle;
  void* memory;
  void* stream;
  const void* kernel;
};

typedef int Act(const char* action, struct Goods* goods);
