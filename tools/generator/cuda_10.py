"""What is known of CUDA 10, whose headers no package index has.

These facts come from NVIDIA's documentation and from what the real libraries do. Whatever is not
listed as unchanged counts as a difference.
"""

from generator import abi
from generator.facts import Layout
from generator.headers import Declaration

_UNCHANGED_RECORDS = {
    "CUuuid_st",
    "cublasLtMatmulAlgo_t",
    "cublasLtMatmulHeuristicResult_t",
    "cudaChannelFormatDesc",
    "cudaExtent",
    "cudaHostNodeParams",
    "cudaIpcEventHandle_st",
    "cudaIpcMemHandle_st",
    "cudaKernelNodeParams",
    "cudaMemcpy3DParms",
    "cudaMemcpy3DPeerParms",
    "cudaMemsetParams",
    "cudaPitchedPtr",
    "cudaResourceDesc",
    "cudaResourceViewDesc",
}

# The same arguments, and another behaviour.
_CHANGED_MEANING = {
    "cublasLtMatmul": "the type of a bias, and tensor cores for f32",
    "cublasLtMatmulAlgoGetHeuristic": "tensor cores for f32",
}

# For each struct, the fields that 11 added, and the ints that it dropped from the front and back.
_STRUCT_CHANGES: dict[str, tuple[set[str], list[str], list[str]]] = {
    "cudaDeviceProp": (
        {
            "persistingL2CacheMaxSize",
            "maxBlocksPerMultiProcessor",
            "accessPolicyMaxWindowSize",
            "reservedSharedMemPerBlock",
        },
        [],
        [],
    ),
    "cudaFuncAttributes": (set(), [], []),
    "cudaPointerAttributes": (set(), ["memoryType"], ["isManaged"]),
    "cudaResourceDesc": (set(), [], []),
    "cudaResourceViewDesc": (set(), [], []),
    "cudaTextureDesc": ({"disableTrilinearOptimization"}, [], []),
}

# For the enums that a library cannot be asked about without a GPU.
HIGHEST_VALUE = {
    "cublasLtMatmulAlgoCapAttributes_t": 12,
    "cublasLtMatmulAlgoConfigAttributes_t": 5,
    "cublasMath_t": 1,
}


def differences(name: str, in_11: Declaration) -> set[str]:
    found = {_CHANGED_MEANING[name]} if name in _CHANGED_MEANING else set()
    for used in abi.outer_types(in_11.shape):
        if isinstance(used, abi.Record):
            is_same = used.name in _UNCHANGED_RECORDS
        else:
            is_unchecked = abi.UNCHECKED_ENUM.fullmatch(used.name)
            is_same = used.name != "cublasComputeType_t" and not is_unchecked
        if not is_same:
            found.add(used.name)
    return found


def layout(in_11: Layout) -> Layout | None:
    """Lays the struct out again as a C compiler would."""
    if in_11.name not in _STRUCT_CHANGES:
        return None
    added, front, back = _STRUCT_CHANGES[in_11.name]
    kept = [(name, f[1], f[2]) for name, f in in_11.fields.items() if name not in added]
    members = [*((name, 4, 4) for name in front), *kept, *((name, 4, 4) for name in back)]
    fields, end = {}, 0
    for name, size, alignment in members:
        offset = end + -end % alignment
        fields[name] = [offset, size, alignment]
        end = offset + size
    return Layout(in_11.name, "10.1.0", end + -end % max(f[2] for f in fields.values()), fields)
