// Expands CUBLAS_LAZY_ENTRY for every runtime function. Meant to be included more than once.
#include "src/core/generated/per_thread.inc"
#include "src/core/generated/runtime.inc"
