// Expands CUBLAS_LAZY_ENTRY for every cuBLAS function. Meant to be included more than once.
#include "src/generated/blas.inc"
#include "src/generated/legacy.inc"
#include "src/generated/lt.inc"
#include "src/generated/xt.inc"
