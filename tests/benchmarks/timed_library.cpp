#include "tests/benchmarks/timed_library.hpp"

#include <dlfcn.h>

#include <stdexcept>

#include "src/blas/api/gemm.hpp"
#include "src/blas/lt/attributes.hpp"

namespace cublas_lazy::test {

using bench::workspace_bytes;

#define OWN(name) \
  (file_ != nullptr ? reinterpret_cast<signature_##name*>(dlsym(file_, #name)) : &(name))

TimedLibrary::TimedLibrary(void* file, const bench::StreamTimer& timer)
    : file_(file), timer_(timer) {
  if (file != nullptr) {
    blas_ = load_real_cublas(CUBLAS_DEFAULT_MATH);
  } else {
    cublasCreate(&blas_.handle);
  }
  if (blas_.handle == nullptr || OWN(cublasLtCreate)(&lt_) != 0)
    throw std::runtime_error("a cuBLAS does not start");
  OWN(cublasSetStream_v2)(blas_.handle, timer.stream());
  OWN(cublasSetWorkspace_v2)(blas_.handle, timer.workspace(), workspace_bytes);
  const float one = 1;
  cudaMalloc(reinterpret_cast<void**>(&one_), sizeof one);
  cudaMemcpy(one_, &one, sizeof one, cudaMemcpyHostToDevice);
}

template <class Value>
void TimedLibrary::set(int attribute, Value value) const {
  OWN(cublasLtMatmulDescSetAttribute)
  (operation_, static_cast<cublasLtMatmulDescAttributes_t>(attribute),
   static_cast<const void*>(&value), sizeof(Value));
}

bool TimedLibrary::prepare(const bench::TimedGemm& gemm, bench::GemmBench& matrices) {
  gemm_ = gemm;
  if (gemm.epilogue == 0) return true;
  if (operation_ != nullptr) {
    OWN(cublasLtMatmulDescDestroy)(operation_);
    for (cublasLtMatrixLayout_t layout : layouts_) OWN(cublasLtMatrixLayoutDestroy)(layout);
  }
  const blas::Gemm problem = matrices.next();
  const auto describe = [&](size_t index, const blas::Operand& matrix) {
    const auto rows = static_cast<uint64_t>(matrix.leading_dimension);
    OWN(cublasLtMatrixLayoutCreate)
    (&layouts_[index], matrix.type, rows, static_cast<uint64_t>(matrix.batch_stride) / rows,
     matrix.leading_dimension);
  };
  describe(0, problem.a);
  describe(1, problem.b);
  describe(2, problem.c);
  OWN(cublasLtMatmulDescCreate)(&operation_, gemm.precision->types.compute, problem.scalar_type);
  set(lt::of_operation::transa, gemm.op_a);
  set(lt::of_operation::transb, gemm.op_b);
  set(lt::of_operation::epilogue, gemm.epilogue);
  if (problem.a.type == bench::e4m3) {
    set(lt::of_operation::a_scale, one_);
    set(lt::of_operation::b_scale, one_);
    set(lt::of_operation::fast_accumulation, static_cast<int8_t>(gemm.accumulates_fast));
  } else {
    set(lt::of_operation::bias, matrices.bias());
  }
  if ((gemm.epilogue & lt::epilogue_bit::aux) != 0) {
    set(lt::of_operation::aux, matrices.aux());
    set(lt::of_operation::aux_leading_dimension, problem.m);
  }

  cublasLtMatmulPreference_t preference = nullptr;
  OWN(cublasLtMatmulPreferenceCreate)(&preference);
  OWN(cublasLtMatmulPreferenceSetAttribute)
  (preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &workspace_bytes, sizeof workspace_bytes);
  int found = 0;
  OWN(cublasLtMatmulAlgoGetHeuristic)
  (lt_, operation_, layouts_[0], layouts_[1], layouts_[2], layouts_[2], preference, 1, &heuristic_,
   &found);
  OWN(cublasLtMatmulPreferenceDestroy)(preference);
  return found > 0;
}

bool TimedLibrary::queue(bench::GemmBench& matrices) const {
  const blas::Gemm problem = matrices.next();
  if (gemm_.epilogue == 0) {
    // Emulation is held against cuBLAS's SGEMM.
    const cublasComputeType_t compute = gemm_.precision->types.compute;
    const bool is_native = file_ != nullptr && blas::permits_emulation(compute);
    return blas_.run(problem, is_native ? CUBLAS_COMPUTE_32F : compute) == 0;
  }
  void* d = const_cast<void*>(problem.c.data);
  return OWN(cublasLtMatmul)(lt_, operation_, problem.alpha, problem.a.data, layouts_[0],
                             problem.b.data, layouts_[1], problem.beta, d, layouts_[2], d,
                             layouts_[2], &heuristic_.algo, timer_.workspace(), workspace_bytes,
                             timer_.stream()) == 0;
}

}  // namespace cublas_lazy::test
