"""What we do about each struct field and attribute that some release lacks."""

# The driver's attribute that fills a field of cudaDeviceProp or cudaFuncAttributes.
DRIVER_ATTRIBUTES = {
    "cudaDeviceProp": {
        "accessPolicyMaxWindowSize": 109,
        "clockRate": 13,
        "clusterLaunch": 120,
        "computeMode": 20,
        "cooperativeMultiDeviceLaunch": 96,
        "deferredMappingCudaArraySupported": 121,
        "deviceNumaConfig": 130,
        "deviceNumaId": 131,
        "deviceOverlap": 15,
        "gpuDirectRDMAFlushWritesOptions": 117,
        "gpuDirectRDMASupported": 116,
        "gpuDirectRDMAWritesOrdering": 118,
        "gpuPciDeviceID": 139,
        "gpuPciSubsystemID": 140,
        "hostNumaId": 134,
        "hostNumaMultinodeIpcSupported": 143,
        "hostRegisterReadOnlySupported": 113,
        "hostRegisterSupported": 99,
        "ipcEventSupported": 125,
        "kernelExecTimeoutEnabled": 17,
        "maxBlocksPerMultiProcessor": 106,
        "maxTexture1DLinear": 69,
        "memoryClockRate": 36,
        "memoryPoolSupportedHandleTypes": 119,
        "memoryPoolsSupported": 115,
        "mpsEnabled": 133,
        "persistingL2CacheMaxSize": 108,
        "reservedSharedMemPerBlock": 111,
        "singleToDoublePrecisionPerfRatio": 87,
        "sparseCudaArraySupported": 112,
        "timelineSemaphoreInteropSupported": 114,
        "unifiedFunctionPointers": 129,
    },
    "cudaFuncAttributes": {
        "clusterDimMustBeSet": 10,
        "requiredClusterWidth": 11,
        "requiredClusterHeight": 12,
        "requiredClusterDepth": 13,
        "nonPortableClusterSizeAllowed": 14,
        "clusterSchedulingPolicyPreference": 15,
    },
}

# These read as "none" where the runtime lacks them, and a call that sets one is refused there.
OPTIONAL_FIELDS = {
    "cudaFuncAttributes": {"deviceNodeUpdateStatus", "sharedMemoryMode"},
    "cudaMemPoolProps": {"maxSize", "usage"},
    "cudaPointerAttributes": {"memoryType", "isManaged", "localityDomainOrdinal"},
    "cudaResourceDesc": {"flags"},
    "cudaTextureDesc": {"disableTrilinearOptimization", "seamlessCubemap"},
}

# What becomes of a constant on a release that lacks it; the first match counts.
#   hint        remembered and otherwise ignored, since it only permits or steers
#   translated  said in the terms of that release
#   refused     an error, unless it is being set to its default
CONSTANT_TREATMENTS = {
    "hint": "CUBLASLT_*_SM_COUNT_TARGET CUBLASLT_MATMUL_DESC_FAST_ACCUM "
    "CUBLASLT_MATMUL_PREF_POINTER_MODE_MASK CUBLASLT_MATMUL_PREF_EPILOGUE_MASK "
    "CUBLASLT_MATMUL_PREF_GROUPED_* CUBLASLT_MATMUL_PREF_A_EQUALS_B "
    "CUBLAS_*_EMULATED_*_MATH CUBLAS_TF32_TENSOR_OP_MATH CUBLAS_PEDANTIC_MATH",
    "translated": "CUBLASLT_MATMUL_PREF_MATH_MODE_MASK CUBLASLT_MATMUL_PREF_GAUSSIAN_MODE_MASK "
    "CUBLASLT_ALGO_CAP_MATHMODE_IMPL CUBLASLT_ALGO_CAP_GAUSSIAN_IMPL",
    "refused": "CUBLASLT_*_POINTER CUBLASLT_*_STRIDE CUBLASLT_*_SCALE_MODE CUBLASLT_*_DATA_TYPE "
    "CUBLASLT_*_ATOMIC_SYNC* CUBLASLT_*EMULATION* CUBLASLT_GROUPED_MATRIX_LAYOUT_* "
    "CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD CUBLASLT_MATMUL_DESC_BATCH_INVARIANCE_FLAGS "
    "CUBLASLT_MATRIX_LAYOUT_BATCH_MODE CUBLASLT_MATMUL_PREF_IMPL_MASK CUBLASLT_ALGO_CAP_* "
    "CUBLASLT_ALGO_CONFIG_*_ID CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION "
    "cudaLaunchAttribute*",
}
