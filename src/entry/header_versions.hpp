// The versions of the headers in this build, as the generated lists compare them.
#pragma once

#define CUBLAS_LAZY_BLAS_HEADERS \
  (CUBLAS_VER_MAJOR * 10000 + CUBLAS_VER_MINOR * 100 + CUBLAS_VER_PATCH)
#define CUBLAS_LAZY_RUNTIME_HEADERS (CUDART_VERSION / 1000 * 10000 + CUDART_VERSION % 1000 * 10)
