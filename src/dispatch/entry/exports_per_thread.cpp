// With this macro the headers declare the _ptsz and _ptds twins.
#define CUDA_API_PER_THREAD_DEFAULT_STREAM
#include <cuda_runtime_api.h>

#include "src/dispatch/entry/export.hpp"

#include "src/core/generated/per_thread.inc"
