"""The runtime's functions that our own code serves by one driver call, on any runtime or none.

A line gives a function without its prefix, and then the driver's call if that has another name.
Where it gives two, the function takes the one with as many arguments. If that has the data of a
graph's edges, the other still serves for ordinary edges on older drivers.
"""

from dataclasses import dataclass

from generator.families import ANY, matches

# pass_on.hpp converts their arguments, and checks at compile time that the types agree.
_PASSED_ON = """
ArrayGetMemoryRequirements
ArrayGetPlane
ArrayGetSparseProperties
CreateSurfaceObject SurfObjectCreate
CtxResetPersistingL2Cache
DestroyExternalMemory
DestroyExternalSemaphore
DestroySurfaceObject SurfObjectDestroy
DestroyTextureObject TexObjectDestroy
DevResourceGenerateDesc
DevSmResourceSplit
DevSmResourceSplitByCount
DeviceFlushGPUDirectRDMAWrites FlushGPUDirectRDMAWrites
DeviceGetDefaultMemPool
DeviceGetDevResource
DeviceGetGraphMemAttribute
DeviceGetHostAtomicCapabilities
DeviceGetMemPool
DeviceGetNvSciSyncAttributes
DeviceGetP2PAtomicCapabilities
DeviceGetP2PAttribute
DeviceGetSharedMemConfig CtxGetSharedMemConfig
DeviceGraphMemTrim
DeviceRegisterAsyncNotification
DeviceSetGraphMemAttribute
DeviceSetMemPool
DeviceSetSharedMemConfig CtxSetSharedMemConfig
DeviceUnregisterAsyncNotification
EventRecordWithFlags
ExternalMemoryGetMappedBuffer
ExternalMemoryGetMappedMipmappedArray
FuncGetName
FuncGetParamCount
FuncGetParamInfo
FuncSetSharedMemConfig
GetExportTable
GetMipmappedArrayLevel MipmappedArrayGetLevel
GetSurfaceObjectResourceDesc SurfObjectGetResourceDesc
GetTextureObjectResourceDesc TexObjectGetResourceDesc
GetTextureObjectResourceViewDesc TexObjectGetResourceViewDesc
GraphAddChildGraphNode
GraphAddDependencies GraphAddDependencies GraphAddDependencies_v2
GraphAddDependencies_v2
GraphAddEmptyNode
GraphAddEventRecordNode
GraphAddEventWaitNode
GraphAddExternalSemaphoresSignalNode
GraphAddExternalSemaphoresWaitNode
GraphAddHostNode
GraphAddKernelNode
GraphAddMemAllocNode
GraphAddMemFreeNode
GraphAddMemcpyNode
GraphAddMemsetNode
GraphAddNode GraphAddNode GraphAddNode_v2
GraphAddNode_v2
GraphChildGraphNodeGetGraph
GraphClone
GraphCreate
GraphDebugDotPrint
GraphDestroyNode
GraphEventRecordNodeGetEvent
GraphEventRecordNodeSetEvent
GraphEventWaitNodeGetEvent
GraphEventWaitNodeSetEvent
GraphExecChildGraphNodeSetParams
GraphExecEventRecordNodeSetEvent
GraphExecEventWaitNodeSetEvent
GraphExecExternalSemaphoresSignalNodeSetParams
GraphExecExternalSemaphoresWaitNodeSetParams
GraphExecGetFlags
GraphExecGetId
GraphExecHostNodeSetParams
GraphExecKernelNodeSetParams
GraphExecMemcpyNodeSetParams
GraphExecMemsetNodeSetParams
GraphExecNodeSetParams
GraphExternalSemaphoresSignalNodeGetParams
GraphExternalSemaphoresSignalNodeSetParams
GraphExternalSemaphoresWaitNodeGetParams
GraphExternalSemaphoresWaitNodeSetParams
GraphGetEdges GraphGetEdges GraphGetEdges_v2
GraphGetEdges_v2
GraphGetId
GraphGetRootNodes
GraphHostNodeGetParams
GraphHostNodeSetParams
GraphInstantiateWithParams
GraphKernelNodeCopyAttributes
GraphKernelNodeGetAttribute
GraphKernelNodeSetAttribute
GraphKernelNodeSetParams
GraphMemAllocNodeGetParams
GraphMemFreeNodeGetParams
GraphMemcpyNodeGetParams
GraphMemcpyNodeSetParams
GraphMemsetNodeGetParams
GraphMemsetNodeSetParams
GraphNodeFindInClone
GraphNodeGetContainingGraph
GraphNodeGetDependencies GraphNodeGetDependencies GraphNodeGetDependencies_v2
GraphNodeGetDependencies_v2
GraphNodeGetDependentNodes GraphNodeGetDependentNodes GraphNodeGetDependentNodes_v2
GraphNodeGetDependentNodes_v2
GraphNodeGetEnabled
GraphNodeGetLocalId
GraphNodeGetToolsId
GraphNodeGetType
GraphNodeSetEnabled
GraphNodeSetParams
GraphReleaseUserObject
GraphRemoveDependencies GraphRemoveDependencies GraphRemoveDependencies_v2
GraphRemoveDependencies_v2
GraphRetainUserObject
GraphUpload
ImportExternalMemory
ImportExternalSemaphore
IpcCloseMemHandle
IpcGetEventHandle
IpcGetMemHandle
IpcOpenEventHandle
IpcOpenMemHandle IpcOpenMemHandle_v2
LaunchHostFunc_v2
LibraryEnumerateKernels
LibraryGetGlobal
LibraryGetKernel
LibraryGetKernelCount
LibraryGetManaged
LibraryGetUnifiedFunction
LibraryLoadData
LibraryLoadFromFile
LibraryUnload
LogsCurrent
LogsDumpToFile
LogsDumpToMemory
LogsRegisterCallback
LogsUnregisterCallback
MallocFromPoolAsync MemAllocFromPoolAsync
MemAdvise_v2
MemDiscardAndPrefetchBatchAsync
MemDiscardBatchAsync
MemGetDefaultMemPool
MemGetLocationInfo
MemGetMemPool
MemPoolCreate
MemPoolDestroy
MemPoolExportPointer
MemPoolExportToShareableHandle
MemPoolGetAccess
MemPoolGetAttribute
MemPoolImportFromShareableHandle
MemPoolImportPointer
MemPoolSetAccess
MemPoolSetAttribute
MemPoolTrimTo
MemPrefetchAsync_v2
MemPrefetchBatchAsync
MemRangeGetAttributes
MemSetMemPool
Memcpy3D Memcpy3D_v2
Memcpy3DAsync Memcpy3DAsync_v2
Memcpy3DBatchAsync Memcpy3DBatchAsync Memcpy3DBatchAsync_v2
Memcpy3DPeer
Memcpy3DPeerAsync
Memcpy3DWithAttributesAsync
MemcpyBatchAsync MemcpyBatchAsync MemcpyBatchAsync_v2
MemcpyWithAttributesAsync
MipmappedArrayGetMemoryRequirements
MipmappedArrayGetSparseProperties
OccupancyAvailableDynamicSMemPerBlock
OccupancyMaxActiveClusters
OccupancyMaxPotentialClusterSize
ProfilerStart
ProfilerStop
SignalExternalSemaphoresAsync
SignalExternalSemaphoresAsync_v2 SignalExternalSemaphoresAsync
StreamBeginCaptureToGraph
StreamCopyAttributes
StreamGetAttribute
StreamGetCaptureInfo_v3
StreamGetDevResource
StreamGetId
StreamSetAttribute
StreamUpdateCaptureDependencies StreamUpdateCaptureDependencies StreamUpdateCaptureDependencies_v2
StreamUpdateCaptureDependencies_v2
UserObjectCreate
UserObjectRelease
UserObjectRetain
WaitExternalSemaphoresAsync
WaitExternalSemaphoresAsync_v2 WaitExternalSemaphoresAsync
"""

# These have code of their own in src/backends/gpu/runtime, around that call.
_WRITTEN = """
CreateTextureObject_v2 TexObjectCreate
DeviceGetTexture1DLinearMaxWidth
GetDriverEntryPoint GetProcAddress
GetDriverEntryPointByVersion GetProcAddress
GetFuncBySymbol ModuleGetFunction
GetKernel LibraryGetKernel
GetTextureObjectTextureDesc_v2 TexObjectGetTextureDesc
GraphAddMemcpyNode1D GraphAddMemcpyNode
GraphAddMemcpyNodeFromSymbol GraphAddMemcpyNode
GraphAddMemcpyNodeToSymbol GraphAddMemcpyNode
GraphConditionalHandleCreate
GraphExecMemcpyNodeSetParams1D GraphExecMemcpyNodeSetParams
GraphExecMemcpyNodeSetParamsFromSymbol GraphExecMemcpyNodeSetParams
GraphExecMemcpyNodeSetParamsToSymbol GraphExecMemcpyNodeSetParams
GraphExecUpdate
GraphMemcpyNodeSetParams1D GraphMemcpyNodeSetParams
GraphMemcpyNodeSetParamsFromSymbol GraphMemcpyNodeSetParams
GraphMemcpyNodeSetParamsToSymbol GraphMemcpyNodeSetParams
InitDevice DevicePrimaryCtxRetain
KernelSetAttributeForDevice KernelSetAttribute
"""

# NVIDIA's runtime starts no context for these either, nor for a call that names a device.
_WITHOUT_CONTEXT = "cudaGetExportTable cudaLibraryLoad* cudaLibraryUnload cudaLogs* cudaDev*Resource*"

# The loaded runtimes beside which a function cannot stand in, as its handles are strange to them.
_NOT_BESIDE = {
    "cudaLibrary* cudaKernelSetAttributeForDevice": (10, 11),
    "cudaGetKernel cudaGetFuncBySymbol": ANY,
}


@dataclass(frozen=True)
class DriverRoute:
    name: str
    calls: tuple[str, ...]
    is_passed_on: bool

    @property
    def needs_context(self) -> bool:
        return not matches(self.name, _WITHOUT_CONTEXT)

    @property
    def beside(self) -> list[int]:
        """The majors of NVIDIA's runtime for which it can stand in."""
        ruled_out = [majors for names, majors in _NOT_BESIDE.items() if matches(self.name, names)]
        return [major for major in ANY if not any(major in majors for majors in ruled_out)]


def _routes(table: str, is_passed_on: bool) -> dict[str, DriverRoute]:
    return {
        f"cuda{name}": DriverRoute(
            f"cuda{name}", tuple(f"cu{call}" for call in calls or [name]), is_passed_on
        )
        for name, *calls in map(str.split, table.strip().splitlines())
    }


DRIVER_ROUTES = _routes(_PASSED_ON, True) | _routes(_WRITTEN, False)
