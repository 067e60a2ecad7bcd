// Expands CUBLAS_LAZY_ENTRY for every cuBLAS function. Meant to be included more than once.
#include "src/core/generated/blas.inc"
#include "src/core/generated/legacy.inc"
#include "src/core/generated/lt.inc"
#include "src/core/generated/xt.inc"
