"""How much of CUDA each function sets in motion; loader/catalog/catalog.hpp explains the kinds."""

import re

from generator.facts import Function

_BY_NAME = {
    "pure": r"cublas(Lt)?GetStatus(Name|String)|cudaGetErrorName|cudaCreateChannelDesc",
    "version": r"cublas(Lt)?Get(Property|Version|Version_v2|CudartVersion)|cudaRuntimeGetVersion",
    "host_only": r"cublas(LoggerConfigure|[GS]etLoggerCallback|Xerbla|GetError|Shutdown"
    r"|XtCreate|XtMaxBoards)",
    # These take a device pointer, so CUDA already runs.
    "uses_gpu": r"cublas(Free|[GS]et(Vector|Matrix)(Async)?(_64)?)",
}

_HANDLE_TYPES = ("cublasHandle_t", "cublasLtHandle_t", "cublasXtHandle_t")


def call_kind(function: Function) -> str:
    for kind, pattern in _BY_NAME.items():
        if re.fullmatch(pattern, function.name):
            return kind
    if any(parameter in _HANDLE_TYPES for parameter in function.spans[-1].parameters):
        return "uses_gpu"
    if function.library == "lt" and function.name != "cublasLtCreate":
        return "host_only"
    return "starts_cuda"
