#include "tests/gpu/real_cublas.hpp"

#include <dlfcn.h>

namespace cublas_lazy::test {

const char* const real_cublas_path = CUBLAS_LAZY_OWN_CUBLAS;

cublasStatus_t GemmLibrary::run(const blas::Gemm& gemm, cublasComputeType_t compute) const {
  const auto narrow = [](int64_t number) { return static_cast<int>(number); };
  const int m = narrow(gemm.m), n = narrow(gemm.n), k = narrow(gemm.k);
  const blas::Operand &a = gemm.a, &b = gemm.b, &c = gemm.c;
  void* result = const_cast<void*>(c.data);
  if (gemm.batch_count == 1) {
    return one(handle, a.operation, b.operation, m, n, k, gemm.alpha, a.data, a.type,
               narrow(a.leading_dimension), b.data, b.type, narrow(b.leading_dimension), gemm.beta,
               result, c.type, narrow(c.leading_dimension), compute, CUBLAS_GEMM_DEFAULT);
  }
  return strided(handle, a.operation, b.operation, m, n, k, gemm.alpha, a.data, a.type,
                 narrow(a.leading_dimension), a.batch_stride, b.data, b.type,
                 narrow(b.leading_dimension), b.batch_stride, gemm.beta, result, c.type,
                 narrow(c.leading_dimension), c.batch_stride, narrow(gemm.batch_count), compute,
                 CUBLAS_GEMM_DEFAULT);
}

GemmLibrary load_real_cublas(cublasMath_t mode) {
  GemmLibrary library;
  void* file = dlopen(real_cublas_path, RTLD_NOW);
  if (file == nullptr) return library;
#define FOUND(name) (reinterpret_cast<signature_##name*>(dlsym(file, #name)))
  if (FOUND(cublasCreate_v2)(&library.handle) != CUBLAS_STATUS_SUCCESS) return {};
  FOUND(cublasSetMathMode)(library.handle, mode);
  return {library.handle, FOUND(cublasGemmEx), FOUND(cublasGemmStridedBatchedEx)};
}

}  // namespace cublas_lazy::test
