// Expands CUBLAS_LAZY_ENTRY for every runtime function. Meant to be included more than once.
#include "src/generated/per_thread.inc"
#include "src/generated/runtime.inc"
