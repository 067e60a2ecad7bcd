#include <cuda_runtime_api.h>

#include "src/dispatch/stand_in/forward.hpp"

#include "src/fatbin/hook_entries.inc"
