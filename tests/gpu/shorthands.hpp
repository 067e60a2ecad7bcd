#pragma once

#include <cublas_v2.h>

namespace cublas_lazy::test {

constexpr cublasStatus_t success = CUBLAS_STATUS_SUCCESS;
constexpr cublasOperation_t none = CUBLAS_OP_N;
const float one = 1;
const float zero = 0;

}  // namespace cublas_lazy::test
