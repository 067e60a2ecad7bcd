#include <cuda_runtime_api.h>

#include "src/core/graphics.hpp"
#include "src/dispatch/entry/export.hpp"

#include "src/core/generated/runtime.inc"
