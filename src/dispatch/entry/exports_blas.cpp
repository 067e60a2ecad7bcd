#include <cublasXt.h>
#include <cublas_v2.h>

#include "src/dispatch/entry/export.hpp"

#include "src/core/generated/blas.inc"
#include "src/core/generated/xt.inc"
