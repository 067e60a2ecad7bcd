// Expands CUBLAS_LAZY_INNER_ENTRY for what NVIDIA's libcublas, from CUDA 11.2 to 13.5, imports from
// its Lt and no header declares.
#define CUBLAS_LAZY_FOR_TYPES(types)                                      \
  CUBLAS_LAZY_INNER_ENTRY(cublasLt##types##Matmul)                        \
  CUBLAS_LAZY_INNER_ENTRY(cublasLt##types##MatmulAlgoGetHeuristic)        \
  CUBLAS_LAZY_INNER_ENTRY(cublasLt##types##MatmulAlgoGetHeuristicForStream) \
  CUBLAS_LAZY_INNER_ENTRY(cublasLt##types##MatmulAlgoInit)                \
  CUBLAS_LAZY_INNER_ENTRY(cublasLtLegacyGemm##types)                      \
  CUBLAS_LAZY_INNER_ENTRY(cublasLtLegacyGemmUtilization##types)           \
  CUBLAS_LAZY_INNER_ENTRY(cublasLt_for_cublas_##types)
CUBLAS_LAZY_FOR_TYPES(ACC)
CUBLAS_LAZY_FOR_TYPES(BII)
CUBLAS_LAZY_FOR_TYPES(BSS)
CUBLAS_LAZY_FOR_TYPES(CCC)
CUBLAS_LAZY_FOR_TYPES(DDD)
CUBLAS_LAZY_FOR_TYPES(HHH)
CUBLAS_LAZY_FOR_TYPES(HSH)
CUBLAS_LAZY_FOR_TYPES(HSS)
CUBLAS_LAZY_FOR_TYPES(SSS)
CUBLAS_LAZY_FOR_TYPES(TSS)
CUBLAS_LAZY_FOR_TYPES(TST)
CUBLAS_LAZY_FOR_TYPES(ZZZ)
#undef CUBLAS_LAZY_FOR_TYPES
CUBLAS_LAZY_INNER_ENTRY(cublasLtCtxInit)
CUBLAS_LAZY_INNER_ENTRY(cublasLtShutdownCtx)
CUBLAS_LAZY_INNER_ENTRY(cublasLtGetEnvironmentMode)
CUBLAS_LAZY_INNER_ENTRY(cublasLtSetEnvironmentMode)
CUBLAS_LAZY_INNER_ENTRY(cublasLtHeuristicsCacheCreate)
CUBLAS_LAZY_INNER_ENTRY(cublasLtHeuristicsCacheDestroy)
CUBLAS_LAZY_INNER_ENTRY(cublasLtHeuristicsCacheGet)
CUBLAS_LAZY_INNER_ENTRY(cublasLtHeuristicsCachePut)
