"""What we do about each difference between releases: adapt, stand in, or refuse.

A function belongs to the first family that matches it, and a per-thread twin goes with its plain
name. classify.py fails on a difference that no family covers.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase

KNOWN = (10, 11, 12, 13)
FROM_11 = (11, 12, 13)
ANY = (*KNOWN, 14)


@dataclass(frozen=True)
class Route:
    """Our own code for a function."""

    majors: tuple[int, ...] = ANY
    """The loaded majors that it works on."""
    needs: str | Callable[[str], str] | None = None
    """The function that it is built from, or how to get that from the name."""
    is_portable: bool = False
    """It goes through our entry points alone, so it also works on our own backends."""


@dataclass(frozen=True)
class Family:
    title: str
    patterns: str
    adapter: Route | None = None
    fallback: Route | None = None
    refusal: str | None = None
    """Why it is missing where neither applies."""
    is_setting: bool = False
    """Its Get and Set share state, so disabling one disables both."""
    in_compat: bool = False
    """compat.h declares it for older headers."""


def matches(name: str, patterns: str) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns.split())


def _built_from(needs: str | Callable[[str], str]) -> Route:
    return Route(needs=needs, is_portable=True)


def _plain(name: str) -> str:
    return name.removesuffix("_v2").removesuffix("_v3")


def _batched(name: str) -> str:
    return name.removesuffix("_64").replace("Grouped", "") + "_64"


def _gemm_for_gemv(name: str) -> str:
    return "cublasGemmStridedBatchedEx" if "Strided" in name else "cublasGemmBatchedEx"


_ADAPTER = Route(KNOWN)
_RENAMED = Route(KNOWN, _plain)
_ALONE = Route(is_portable=True)
_ON_A_HANDLE = _built_from("cublasGetPointerMode_v2")
_TOO_OLD = "An older release lacks the feature itself."
_UNKNOWN_10 = "Its structs in 10.x cannot be established."

CUBLAS_FAMILIES = [
    Family("Status texts", "cublas*GetStatus*", fallback=_ALONE, in_compat=True),
    Family(
        "Grouped GEMM", "cublas*GroupedBatched*", fallback=_built_from(_batched), in_compat=True
    ),
    Family(
        "64-bit forms",
        "cublas*_64",
        fallback=_built_from(lambda name: name.removesuffix("_64")),
        in_compat=True,
    ),
    Family(
        "Batched GEMV", "cublas*gemv*Batched", fallback=_built_from(_gemm_for_gemv), in_compat=True
    ),
    Family("GemmEx", "cublasGemm*Ex", adapter=_ADAPTER),
    Family("Math mode", "cublas?etMathMode", adapter=_ADAPTER, is_setting=True),
    Family("Workspace", "cublasSetWorkspace_v2", fallback=_ON_A_HANDLE),
    Family(
        "SM count", "cublas?etSmCountTarget", fallback=_ON_A_HANDLE, is_setting=True, in_compat=True
    ),
    Family(
        "Emulation strategy",
        "cublas?etEmulationStrategy",
        fallback=_ON_A_HANDLE,
        is_setting=True,
        in_compat=True,
    ),
    Family(
        "Environment mode",
        "cublas?etEnvironmentMode",
        fallback=_ON_A_HANDLE,
        is_setting=True,
        in_compat=True,
    ),
    Family("Emulation tuning", "cublas?et*Emulation*", fallback=_ON_A_HANDLE, is_setting=True),
    Family(
        "Lt heuristics cache",
        "cublasLtHeuristicsCache*",
        fallback=_ALONE,
        is_setting=True,
        in_compat=True,
    ),
    Family(
        "Newer Lt features",
        "cublasLtEmulationDesc* cublasLtGroupedMatrixLayout* cublasLt*ForStream",
        refusal=_TOO_OLD,
    ),
    Family(
        "Lt logger, and descriptors in the caller's memory",
        "cublasLtLogger* cublasLt*Init_internal",
        refusal=_TOO_OLD,
    ),
    Family("Lt attributes", "cublasLt*Attribute", adapter=_ADAPTER),
    Family(
        "Lt products",
        "cublasLtMatmul cublasLtMatmulDescCreate cublasLtMatmulAlgoGet* cublasLtMatmulAlgoInit",
        adapter=_ADAPTER,
    ),
]

RUNTIME_FAMILIES = [
    Family(
        "Answers that need no runtime",
        "cudaGetError* cudaDriverGetVersion cudaCreateChannelDesc",
        fallback=_ALONE,
    ),
    Family("Device properties", "cudaGetDeviceProperties cudaChooseDevice", adapter=_ADAPTER),
    Family(
        "Pointer and function attributes",
        "cudaPointerGetAttributes cudaFuncGetAttributes",
        adapter=_ADAPTER,
    ),
    Family(
        "Texture and surface objects", "cudaCreate*Object cudaGet*Object*Desc", adapter=_ADAPTER
    ),
    Family(
        "External memory and semaphores",
        "cudaImportExternal* cudaExternalMemoryGetMapped*",
        adapter=Route(FROM_11),
        refusal=_UNKNOWN_10,
    ),
    Family(
        "Signalling semaphores",
        "cuda*ExternalSemaphoresAsync",
        adapter=Route(FROM_11, lambda name: name + "_v2"),
        refusal="Before 11.2 they take other structs.",
    ),
    Family(
        "Signalling semaphores, by their names of 11 and 12",
        "cuda*ExternalSemaphoresAsync_v2",
        fallback=Route((13,), _plain),
        refusal="Before 11.2 they take other structs.",
    ),
    Family(
        "Graph edges",
        "cudaGraphAddDependencies cudaGraphRemoveDependencies cudaGraphGetEdges "
        "cudaGraphNodeGetDependencies cudaGraphNodeGetDependentNodes",
        adapter=_ADAPTER,
    ),
    Family(
        "Instantiating and updating graphs",
        "cudaGraphInstantiate cudaGraphExecUpdate",
        adapter=_ADAPTER,
        refusal="10.1 cannot update a graph.",
    ),
    Family(
        "Instantiating with flags",
        "cudaGraphInstantiateWithFlags",
        fallback=Route(KNOWN, "cudaGraphInstantiate"),
    ),
    Family("Generic graph nodes", "cudaGraphAddNode", adapter=_ADAPTER, refusal=_TOO_OLD),
    Family(
        "Stream capture",
        "cudaStreamGetCaptureInfo cudaStreamUpdateCaptureDependencies",
        adapter=_ADAPTER,
        refusal="Before 11.3 a capture's dependencies cannot be set.",
    ),
    Family("Advice and prefetching", "cudaMemAdvise cudaMemPrefetchAsync", adapter=_ADAPTER),
    Family("Batched copies", "cudaMemcpy*BatchAsync", adapter=_ADAPTER, refusal=_TOO_OLD),
    Family(
        "Launching with attributes",
        "cudaLaunchKernelExC",
        adapter=_ADAPTER,
        fallback=_built_from("cudaLaunchKernel"),
    ),
    Family(
        "Launch attributes",
        "cudaStream?etAttribute cudaGraphKernelNode?etAttribute cudaOccupancyMax*Cluster*",
        adapter=_ADAPTER,
        refusal=_TOO_OLD,
    ),
    Family(
        "Stream-ordered allocation",
        "cudaMallocAsync cudaFreeAsync",
        fallback=Route(ANY, lambda name: name.removesuffix("Async")),
        in_compat=True,
    ),
    Family(
        "Pool properties",
        "cudaMemPoolCreate cudaGraphAddMemAllocNode cudaGraphMemAllocNodeGetParams",
        adapter=_ADAPTER,
        refusal=_TOO_OLD,
    ),
    Family(
        "Driver entry points",
        "cudaGetDriverEntryPoint",
        adapter=_ADAPTER,
        fallback=Route(KNOWN, "cudaGetDevice"),
    ),
    Family(
        "Queries that the driver can answer",
        "cudaGetDriverEntryPointByVersion cudaStreamGetDevice",
        fallback=Route(ANY, "cudaGetDevice"),
    ),
    Family(
        "Recording with flags", "cudaEventRecordWithFlags", fallback=_built_from("cudaEventRecord")
    ),
    Family("Host functions with a mode", "cudaLaunchHostFunc_v2", fallback=_built_from(_plain)),
    Family("Conditional nodes", "cudaGraphConditionalHandleCreate*", refusal=_TOO_OLD),
    Family(
        "Numbered names",
        "cuda*_v2 cuda*_v3",
        fallback=_RENAMED,
        refusal="Where the plain name is missing, so is this one.",
    ),
    Family(
        "Names that 13 dropped",
        "cudaThreadExit cudaThreadSynchronize cudaThread?etLimit cudaThread?etCacheConfig",
        fallback=_built_from(lambda n: n.replace("Thread", "Device").replace("Exit", "Reset")),
    ),
    Family("Conversions that 13 dropped", "cudaSetDoubleFor*", fallback=_ALONE),
    Family(
        "Texture and surface references",
        "cudaBind* cudaUnbindTexture cudaGet*Reference cudaGetTextureAlignmentOffset",
        refusal="12 removed them, and their structs in 10.x cannot be established.",
    ),
    Family(
        "Other removed features",
        "cudaProfilerInitialize cudaLaunchCooperativeKernelMultiDevice",
        refusal="They have no successor.",
    ),
    Family(
        "EGL frames",
        "cudaEGLStreamProducer*Frame cudaGraphicsResourceGetMappedEglFrame",
        refusal=_UNKNOWN_10,
    ),
    Family(
        "Memory pools",
        "cudaMemPool* cuda*MemPool cudaMallocFromPoolAsync cudaDevice*GraphMem*",
        refusal=_TOO_OLD,
    ),
    Family(
        "Newer graph features",
        "cudaGraph*Event*Node* cudaGraph*ExternalSemaphores* cudaGraph*Memcpy*1D "
        "cudaGraph*Symbol cudaGraph*MemFreeNode* cudaGraphExec*NodeSetParams "
        "cudaGraphNode?etParams cudaGraphNode?etEnabled cudaGraph*Id cudaGraphExecGetFlags "
        "cudaGraphNodeGetContainingGraph cudaGraphUpload cudaGraphDebugDotPrint "
        "cudaGraphInstantiateWithParams cuda*CopyAttributes cuda*UserObject* "
        "cudaStreamBegin*ToGraph",
        refusal=_TOO_OLD,
    ),
    Family(
        "Libraries and kernel handles",
        "cudaLibrary* cudaGetKernel cudaKernelSetAttributeForDevice cudaGetFuncBySymbol "
        "cudaFuncGetName cudaFuncGetParam*",
        refusal=_TOO_OLD,
    ),
    Family(
        "Execution contexts",
        "cuda*ExecutionCtx* cuda*Dev*Resource* cudaGreenCtxCreate",
        refusal=_TOO_OLD,
    ),
    Family(
        "Newer memory features",
        "cuda*ArrayGetSparseProperties cuda*ArrayGetMemoryRequirements cudaArrayGetPlane "
        "cudaMem*BatchAsync cudaMemcpy*WithAttributesAsync cudaMemGetLocationInfo "
        "cudaCtxResetPersistingL2Cache cudaDeviceFlushGPUDirectRDMAWrites",
        refusal=_TOO_OLD,
    ),
    Family(
        "Newer device features",
        "cudaInitDevice cudaStreamGetId cudaLogs* cudaDevice*AsyncNotification "
        "cudaDeviceGet*AtomicCapabilities cudaDeviceGetNvSciSyncAttributes "
        "cudaDeviceGetTexture1DLinearMaxWidth cudaEventCreateFromEGLSync "
        "cudaOccupancyAvailableDynamicSMemPerBlock",
        refusal=_TOO_OLD,
    ),
]

FAMILIES = CUBLAS_FAMILIES + RUNTIME_FAMILIES
