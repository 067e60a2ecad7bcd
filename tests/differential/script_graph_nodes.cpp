// Graphs that are built, changed and updated node by node.
#include <array>
#include <atomic>
#include <thread>

#include "tests/differential/script.hpp"

namespace cublas_lazy::test {
namespace {

using Node = cudaGraphNode_t;

/// A graph, and some numbers on the device for it to work on.
struct Bench {
  explicit Bench(Script& its_script) : script(its_script) {
    WORKS(cudaGraphCreate(&graph, 0));
    cudaMalloc(reinterpret_cast<void**>(&numbers), 256);
    cudaMemset(numbers, 0, 256);
  }

  ~Bench() {
    if (runnable != nullptr) cudaGraphExecDestroy(runnable);
    cudaGraphDestroy(graph);
    cudaFree(numbers);
  }

  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;

  void instantiate() { WORKS(cudaGraphInstantiate(&runnable, graph, 0)); }

  int after_a_run(int index) const {
    WORKS(cudaGraphLaunch(runnable, nullptr));
    return read(numbers + index);
  }

  cudaKernelNodeParams adding(int its_term) {
    term = its_term;
    return {const_cast<void*>(adding_kernel()), 1, 2, 0, arguments.data(), nullptr};
  }

  Script& script;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  int* numbers = nullptr;
  int term = 0;
  std::array<void*, 2> arguments{static_cast<void*>(&numbers), &term};
};

void kernel_nodes(Script& script) {
  Bench bench(script);
  Node node = nullptr;
  Node other = nullptr;
  cudaKernelNodeParams given = bench.adding(3);
  cudaKernelNodeParams found{};
  WORKS(cudaGraphAddKernelNode(&node, bench.graph, nullptr, 0, &given));
  CHECK(cudaGraphAddKernelNode(&other, bench.graph, nullptr, 0, nullptr));
  given = bench.adding(5);
  WORKS(cudaGraphKernelNodeSetParams(node, &given));
  WORKS(cudaGraphKernelNodeGetParams(node, &found));
  HOLDS(found.func == adding_kernel() && found.blockDim.x == 2 &&
        *static_cast<int*>(found.kernelParams[1]) == 5);
  CHECK(cudaGraphKernelNodeGetParams(node, nullptr));
  WORKS(cudaGraphAddKernelNode(&other, bench.graph, &node, 1, &given));

  cudaLaunchAttributeValue value{};
  value.priority = -1;
  WORKS(cudaGraphKernelNodeSetAttribute(node, cudaLaunchAttributePriority, &value));
  WORKS(cudaGraphKernelNodeCopyAttributes(other, node));
  WORKS(cudaGraphKernelNodeGetAttribute(other, cudaLaunchAttributePriority, &value));
  NOTE(value.priority);
  CHECK(cudaGraphKernelNodeGetAttribute(node, static_cast<cudaLaunchAttributeID>(15), &value));

  bench.instantiate();
  WORKS(cudaGraphUpload(bench.runnable, nullptr));
  HOLDS(bench.after_a_run(0) == 20);
  given = bench.adding(100);
  WORKS(cudaGraphExecKernelNodeSetParams(bench.runnable, node, &given));
  WORKS(cudaGraphNodeSetEnabled(bench.runnable, other, 0));
  unsigned is_enabled = 1;
  WORKS(cudaGraphNodeGetEnabled(bench.runnable, other, &is_enabled));
  HOLDS(is_enabled == 0 && bench.after_a_run(0) == 220);

  cudaGraphExecUpdateResultInfo info{};
  WORKS(cudaGraphExecUpdate(bench.runnable, bench.graph, &info));
  HOLDS(bench.after_a_run(0) == 230);
  WORKS(cudaGraphDestroyNode(other));
  CHECK(cudaGraphExecUpdate(bench.runnable, bench.graph, &info));
  HOLDS(info.result == cudaGraphExecUpdateErrorTopologyChanged);
  CHECK(cudaGraphExecUpdate(bench.runnable, bench.graph, nullptr));
  given.func = nullptr;
  CHECK(cudaGraphKernelNodeSetParams(node, &given));
  given = bench.adding(1);
  given.blockDim = 4096;
  CHECK(cudaGraphKernelNodeSetParams(node, &given));
}

/// Programs walk a captured graph, and meet the kernels of libraries.
void captured_nodes(Script& script) {
  Bench bench(script);
  cudaStream_t stream = nullptr;
  cublasHandle_t handle = nullptr;
  const float two = 2;
  cudaStreamCreate(&stream);
  cublasCreate(&handle);
  cublasSetStream(handle, stream);
  WORKS(cudaStreamBeginCaptureToGraph(stream, bench.graph, nullptr, nullptr, 0,
                                      cudaStreamCaptureModeGlobal));
  cublasSscal(handle, 8, &two, reinterpret_cast<float*>(bench.numbers), 1);
  WORKS(cudaStreamUpdateCaptureDependencies(stream, nullptr, nullptr, 0,
                                            cudaStreamSetCaptureDependencies));
  WORKS(cudaLaunchKernel(idle_kernel(), 1, 1, nullptr, 0, stream));
  WORKS(cudaStreamEndCapture(stream, &bench.graph));
  std::array<Node, 2> roots{};
  size_t count = roots.size();
  WORKS(cudaGraphGetRootNodes(bench.graph, roots.data(), &count));
  HOLDS(count == 2);
  for (Node root : roots) {
    cudaKernelNodeParams found{};
    CHECK(cudaGraphKernelNodeGetParams(root, &found));
    NOTE(found.func == idle_kernel());
    if (found.func != nullptr) CHECK(cudaGraphKernelNodeSetParams(root, &found));
  }
  cublasDestroy(handle);
  cudaStreamDestroy(stream);
}

void copy_nodes(Script& script) {
  Bench bench(script);
  int* const numbers = bench.numbers;
  static const std::array<int, 4> host{11, 12, 13, 14};
  const void* symbol = device_variable();
  std::array<Node, 4> nodes{};
  cudaMemcpy3DParms copy{};
  copy.srcPtr = {numbers, 8, 8, 2};
  copy.dstPtr = {numbers + 16, 16, 16, 2};
  copy.dstPos = {4, 0, 0};
  copy.extent = {4, 2, 1};
  copy.kind = within;
  WORKS(cudaGraphAddMemcpyNode1D(nodes.data(), bench.graph, nullptr, 0, numbers, host.data(), 16,
                                 in));
  WORKS(cudaGraphAddMemcpyNodeToSymbol(&nodes[1], bench.graph, nodes.data(), 1, symbol, numbers, 8,
                                       16, within));
  WORKS(cudaGraphAddMemcpyNodeFromSymbol(&nodes[2], bench.graph, &nodes[1], 1, numbers + 8, symbol,
                                         4, 20, within));
  WORKS(cudaGraphAddMemcpyNode(&nodes[3], bench.graph, &nodes[2], 1, &copy));
  Node none = nullptr;
  CHECK(cudaGraphAddMemcpyNode1D(&none, bench.graph, nullptr, 0, numbers, host.data(), 0, in));
  CHECK(cudaGraphAddMemcpyNodeToSymbol(&none, bench.graph, nullptr, 0, symbol, numbers, 8, 250,
                                       within));
  CHECK(
      cudaGraphAddMemcpyNodeFromSymbol(&none, bench.graph, nullptr, 0, numbers, symbol, 8, 0, in));
  for (Node node : nodes) {
    cudaMemcpy3DParms found{};
    WORKS(cudaGraphMemcpyNodeGetParams(node, &found));
    script.note("the copy",
                concat(int{found.kind}, " ", found.extent.width, " ", found.extent.height, " ",
                       found.dstPos.x, " ", found.dstPtr.pitch, " ", found.dstPtr.xsize, " ",
                       found.dstPtr.ysize, " ", found.srcPos.x));
  }
  WORKS(cudaGraphMemcpyNodeSetParams1D(nodes[0], numbers, &host[1], 12, in));
  WORKS(cudaGraphMemcpyNodeSetParamsToSymbol(nodes[1], symbol, numbers, 8, 32, within));
  WORKS(cudaGraphMemcpyNodeSetParamsFromSymbol(nodes[2], numbers + 8, symbol, 4, 36, within));
  WORKS(cudaGraphMemcpyNodeSetParams(nodes[3], &copy));
  bench.instantiate();
  HOLDS(bench.after_a_run(8) == 13 && read(numbers + 21) == 14);
  WORKS(cudaGraphExecMemcpyNodeSetParams1D(bench.runnable, nodes[0], numbers, host.data(), 16, in));
  WORKS(cudaGraphExecMemcpyNodeSetParamsToSymbol(bench.runnable, nodes[1], symbol, numbers + 2, 8,
                                                 0, within));
  WORKS(cudaGraphExecMemcpyNodeSetParamsFromSymbol(bench.runnable, nodes[2], numbers + 9, symbol, 4,
                                                   4, within));
  CHECK(cudaGraphExecMemcpyNodeSetParams(bench.runnable, nodes[3], &copy));
  HOLDS(bench.after_a_run(9) == 14);
}

void fill_and_host_nodes(Script& script) {
  Bench bench(script);
  Node fill = nullptr;
  Node host = nullptr;
  cudaMemsetParams filling{bench.numbers, 0, 7, 4, 2, 1};
  int calls = 0;
  cudaHostNodeParams calling{[](void* count) { ++*static_cast<int*>(count); }, &calls};
  WORKS(cudaGraphAddMemsetNode(&fill, bench.graph, nullptr, 0, &filling));
  WORKS(cudaGraphAddHostNode(&host, bench.graph, &fill, 1, &calling));
  filling.value = 8;
  WORKS(cudaGraphMemsetNodeSetParams(fill, &filling));
  WORKS(cudaGraphHostNodeSetParams(host, &calling));
  WORKS(cudaGraphMemsetNodeGetParams(fill, &(filling = {})));
  WORKS(cudaGraphHostNodeGetParams(host, &(calling = {})));
  CHECK(cudaGraphHostNodeGetParams(fill, &calling));
  bench.instantiate();
  HOLDS(bench.after_a_run(1) == 8 && calls == 1);
  filling.value = 9;
  WORKS(cudaGraphExecMemsetNodeSetParams(bench.runnable, fill, &filling));
  WORKS(cudaGraphExecHostNodeSetParams(bench.runnable, host, &calling));
  HOLDS(bench.after_a_run(1) == 9 && calls == 2);
}

void event_and_child_nodes(Script& script) {
  Bench bench(script);
  Bench child(script);
  std::array<cudaEvent_t, 2> events{};
  for (cudaEvent_t& event : events) cudaEventCreate(&event);
  Node record = nullptr;
  Node wait = nullptr;
  Node nested = nullptr;
  cudaEvent_t event = nullptr;
  cudaGraph_t copy = nullptr;
  const cudaKernelNodeParams adding = bench.adding(4);
  WORKS(cudaGraphAddKernelNode(&nested, child.graph, nullptr, 0, &adding));
  WORKS(cudaGraphAddChildGraphNode(&nested, bench.graph, nullptr, 0, child.graph));
  WORKS(cudaGraphChildGraphNodeGetGraph(nested, &copy));
  WORKS(cudaGraphAddEventRecordNode(&record, bench.graph, &nested, 1, events[0]));
  WORKS(cudaGraphAddEventWaitNode(&wait, bench.graph, &record, 1, events[0]));
  WORKS(cudaGraphEventRecordNodeSetEvent(record, events[1]));
  WORKS(cudaGraphEventWaitNodeSetEvent(wait, events[1]));
  WORKS(cudaGraphEventRecordNodeGetEvent(record, &event));
  HOLDS(event == events[1] && copy != child.graph);
  WORKS(cudaGraphEventWaitNodeGetEvent(wait, &event));
  cudaGraphInstantiateParams how{cudaGraphInstantiateFlagUpload, nullptr, nullptr,
                                 cudaGraphInstantiateError};
  WORKS(cudaGraphInstantiateWithParams(&bench.runnable, bench.graph, &how));
  unsigned long long flags = 1;
  WORKS(cudaGraphExecGetFlags(bench.runnable, &flags));
  HOLDS(how.result_out == cudaGraphInstantiateSuccess && flags == 0);
  WORKS(cudaGraphExecEventRecordNodeSetEvent(bench.runnable, record, events[0]));
  WORKS(cudaGraphExecEventWaitNodeSetEvent(bench.runnable, wait, events[0]));
  WORKS(cudaGraphExecChildGraphNodeSetParams(bench.runnable, nested, child.graph));
  HOLDS(bench.after_a_run(0) == 8);
  WATCH(cudaEventRecordWithFlags(events[0], nullptr, 0));
  CHECK(cudaEventRecordWithFlags(events[0], nullptr, cudaEventRecordExternal));
  for (cudaEvent_t one : events) cudaEventDestroy(one);
}

void edges(Script& script) {
  Bench bench(script);
  std::array<Node, 2> nodes{};
  std::array<Node, 2> found{};
  const cudaKernelNodeParams adding = bench.adding(1);
  for (Node& node : nodes) WORKS(cudaGraphAddKernelNode(&node, bench.graph, nullptr, 0, &adding));
  cudaGraphEdgeData early{};
  early.type = cudaGraphDependencyTypeProgrammatic;
  early.from_port = cudaGraphKernelNodePortProgrammatic;
  cudaGraphEdgeData data{};
  size_t count = 1;
  WORKS(cudaGraphAddDependencies(bench.graph, nodes.data(), &nodes[1], &early, 1));
  CHECK(cudaGraphAddDependencies(bench.graph, nodes.data(), nodes.data(), nullptr, 1));
  CHECK(cudaGraphGetEdges(bench.graph, found.data(), &found[1], nullptr, &count));
  WORKS(cudaGraphGetEdges(bench.graph, found.data(), &found[1], &data, &count));
  HOLDS(found == nodes && data.type == early.type);
  WORKS(cudaGraphNodeGetDependencies(nodes[1], &found[1], &data, &count));
  WORKS(cudaGraphNodeGetDependentNodes(nodes[0], found.data(), &data, &count));
  HOLDS(found[0] == nodes[1] && found[1] == nodes[0]);
  WORKS(cudaGraphRemoveDependencies(bench.graph, nodes.data(), &nodes[1], &early, 1));

  cudaGraph_t clone = nullptr;
  cudaGraphNodeType type{};
  WORKS(cudaGraphAddEmptyNode(nodes.data(), bench.graph, &nodes[1], 1));
  WORKS(cudaGraphClone(&clone, bench.graph));
  WORKS(cudaGraphNodeFindInClone(found.data(), nodes[0], clone));
  WORKS(cudaGraphNodeGetType(found[0], &type));
  HOLDS(type == cudaGraphNodeTypeEmpty);
  WORKS(cudaGraphDebugDotPrint(clone, "/dev/null", 0));
  CHECK(cudaGraphCreate(&clone, 1));
  cudaGraphDestroy(clone);
}

void generic_and_conditional_nodes(Script& script) {
  Bench bench(script);
  std::array<Node, 4> nodes{};
  cudaGraphConditionalHandle condition = 0;
  WORKS(cudaGraphConditionalHandleCreate(&condition, bench.graph, 1, cudaGraphCondAssignDefault));
  int* left = bench.numbers + 1;
  cudaGraphNodeParams fill{};
  fill.type = cudaGraphNodeTypeMemset;
  fill.memset = {left, 0, 3, 4, 1, 1};
  WORKS(cudaGraphAddNode(nodes.data(), bench.graph, nullptr, nullptr, 0, &fill));
  cudaGraphNodeParams loop{};
  loop.type = cudaGraphNodeTypeConditional;
  loop.conditional = {condition, cudaGraphCondTypeWhile, 1, nullptr};
  WORKS(cudaGraphAddNode(&nodes[1], bench.graph, nodes.data(), nullptr, 1, &loop));
  if (loop.conditional.phGraph_out == nullptr) return;
  cudaGraph_t body = loop.conditional.phGraph_out[0];
  std::array<void*, 2> arguments{static_cast<void*>(&left), &condition};
  cudaGraphNodeParams kernel{};
  kernel.type = cudaGraphNodeTypeKernel;
  kernel.kernel = {const_cast<void*>(counting_kernel()), 1, 1, 0, arguments.data(), nullptr};
  WORKS(cudaGraphAddNode(&nodes[2], body, nullptr, nullptr, 0, &kernel));
  HOLDS(kernel.kernel.func == counting_kernel());
  const cudaKernelNodeParams adding = bench.adding(10);
  WORKS(cudaGraphAddKernelNode(&nodes[2], body, nullptr, 0, &adding));
  cudaGraphNodeParams copy{};
  copy.type = cudaGraphNodeTypeMemcpy;
  copy.memcpy.copyParams = {nullptr,
                            {},
                            {bench.numbers, 4, 4, 1},
                            nullptr,
                            {},
                            {bench.numbers + 2, 4, 4, 1},
                            {4, 1, 1},
                            cudaMemcpyDefault};
  WORKS(cudaGraphAddNode(&nodes[3], bench.graph, &nodes[1], nullptr, 1, &copy));
  fill.memset.value = 4;
  WORKS(cudaGraphNodeSetParams(nodes[0], &fill));
  bench.instantiate();
  HOLDS(bench.after_a_run(2) == 80);
  fill.memset.value = 1;
  WORKS(cudaGraphExecNodeSetParams(bench.runnable, nodes[0], &fill));
  HOLDS(bench.after_a_run(2) == 100);
  fill.type = cudaGraphNodeTypeCount;
  CHECK(cudaGraphAddNode(nodes.data(), bench.graph, nullptr, nullptr, 0, &fill));
}

void memory_nodes(Script& script) {
  Bench bench(script);
  std::array<Node, 3> nodes{};
  cudaMemAllocNodeParams allocation{};
  allocation.poolProps.allocType = cudaMemAllocationTypePinned;
  allocation.poolProps.location = {cudaMemLocationTypeDevice, 0};
  allocation.bytesize = 1024;
  WORKS(cudaGraphAddMemAllocNode(nodes.data(), bench.graph, nullptr, 0, &allocation));
  cudaGraphNodeParams generic{};
  generic.type = cudaGraphNodeTypeMemAlloc;
  generic.alloc = {allocation.poolProps, nullptr, 0, 64, nullptr};
  WORKS(cudaGraphAddNode(&nodes[1], bench.graph, nodes.data(), nullptr, 1, &generic));
  WORKS(cudaGraphAddMemFreeNode(&nodes[2], bench.graph, &nodes[1], 1, generic.alloc.dptr));
  WORKS(cudaGraphAddMemFreeNode(&nodes[2], bench.graph, &nodes[1], 1, allocation.dptr));
  void* freed = nullptr;
  WORKS(cudaGraphMemFreeNodeGetParams(nodes[2], static_cast<void*>(&freed)));
  WORKS(cudaGraphMemAllocNodeGetParams(nodes[0], &(allocation = {})));
  HOLDS(freed == allocation.dptr && freed != nullptr && allocation.bytesize == 1024);
  bench.instantiate();
  bench.after_a_run(0);
  uint64_t bytes = 0;
  WORKS(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemHigh, &bytes));
  HOLDS(bytes >= 1024);
  WORKS(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemHigh, &(bytes = 0)));
  WORKS(cudaDeviceGraphMemTrim(0));
  CHECK(cudaDeviceGraphMemTrim(99));
}

void user_objects(Script& script) {
  static std::atomic<int> destroyed;
  destroyed = 0;
  Bench bench(script);
  cudaUserObject_t object = nullptr;
  const cudaHostFn_t destroy = [](void* count) { ++*static_cast<std::atomic<int>*>(count); };
  CHECK(cudaUserObjectCreate(&object, &destroyed, destroy, 1, 0));
  WORKS(cudaUserObjectCreate(&object, &destroyed, destroy, 1, cudaUserObjectNoDestructorSync));
  WORKS(cudaUserObjectRetain(object, 1));
  WORKS(cudaGraphRetainUserObject(bench.graph, object, 1, cudaGraphUserObjectMove));
  WORKS(cudaUserObjectRelease(object, 1));
  HOLDS(destroyed == 0);
  WORKS(cudaGraphReleaseUserObject(bench.graph, object, 1));
  for (int waited = 0; waited < 5000 && destroyed == 0; ++waited)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  HOLDS(destroyed == 1);
}

}  // namespace

void script_graph_nodes(Script& script) {
  for (auto* part :
       {kernel_nodes, captured_nodes, copy_nodes, fill_and_host_nodes, event_and_child_nodes, edges,
        generic_and_conditional_nodes, memory_nodes, user_objects})
    part(script);
}

}  // namespace cublas_lazy::test
