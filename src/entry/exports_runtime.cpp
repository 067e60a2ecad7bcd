#include <cuda_runtime_api.h>

#include "src/entry/export.hpp"
#include "src/entry/graphics.hpp"
#include "src/module.hpp"

#include "src/generated/runtime.inc"

bool cublas_lazy::caller_keeps_own_runtime() { return false; }
