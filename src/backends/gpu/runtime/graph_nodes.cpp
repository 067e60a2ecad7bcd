// The nodes of a graph whose parameters the driver takes in another form.
#include <utility>

#include "src/backends/gpu/runtime/modules.hpp"
#include "src/backends/gpu/runtime/pass_on.hpp"

namespace cublas_lazy::builtin {
namespace {

/// The forms of a copy node that are one run of bytes. `Leading` says which node is meant.
template <auto& call, class... Leading>
struct CopyNode {
  static int plain(Leading... node, void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
    enter_context();
    cudaMemcpy3DParms copy{};
    copy.dstPtr.ptr = to;
    copy.srcPtr.ptr = const_cast<void*>(from);
    copy.extent = {bytes, 1, 1};
    copy.kind = kind;
    return pass_on(call, node..., &std::as_const(copy));
  }

  static int to_symbol(Leading... node, const void* symbol, const void* from, size_t bytes,
                       size_t offset, cudaMemcpyKind kind) {
    return plain(node..., part_of_variable(symbol, offset, bytes, kind, cudaMemcpyHostToDevice),
                 from, bytes, kind);
  }

  static int from_symbol(Leading... node, void* to, const void* symbol, size_t bytes, size_t offset,
                         cudaMemcpyKind kind) {
    return plain(node..., to, part_of_variable(symbol, offset, bytes, kind, cudaMemcpyDeviceToHost),
                 bytes, kind);
  }
};

/// Programs that walk a captured graph expect the error for every library's kernel, so it is not
/// logged.
int get_kernel_node(cudaGraphNode_t node, cudaKernelNodeParams* output) {
  require_output(output);
  driver::CUDA_KERNEL_NODE_PARAMS_v1 theirs{};
  if (const int status = in_context<driver::cuGraphKernelNodeGetParams>(node, &theirs))
    return status;
  auto found = bit_cast<cudaKernelNodeParams>(theirs);
  found.func = const_cast<void*>(host_function_of(theirs.func));
  if (found.func == nullptr) return cudaErrorInvalidDeviceFunction;
  *output = found;
  return 0;
}

#if CUDART_VERSION >= 12030
int create_condition(cudaGraphConditionalHandle* handle, cudaGraph_t graph, unsigned value,
                     unsigned flags) {
  return pass_on(driver::newer::cuGraphConditionalHandleCreate, handle, graph, enter_context(),
                 value, flags);
}
#endif

/// From 13.1 the runtime has a context of its own kind in these places. Before, they are reserved.
template <class Pointer>
void require_no_execution_context(Pointer given) {
  require(
      given == nullptr, cudaErrorNotSupported,
      "a reserved field is not 0, or names an execution context, which the builtin runtime lacks");
}

[[maybe_unused]] void resolve_kernel(driver::CUDA_KERNEL_NODE_PARAMS_v3& kernel) {
  // Where the driver has `kern` and `ctx`, the runtime has a context and the kind of handle.
  constexpr uint32_t is_function_already = 3;
  require_no_execution_context(kernel.kern);
  const auto kind =
      static_cast<uint32_t>(reinterpret_cast<uintptr_t>(std::exchange(kernel.ctx, nullptr)));
  if (kind != is_function_already) kernel.func = find_kernel(kernel.func);
}

}  // namespace

void to_driver(const cudaKernelNodeParams& ours, driver::CUDA_KERNEL_NODE_PARAMS_v1& theirs) {
  theirs = bit_cast<driver::CUDA_KERNEL_NODE_PARAMS_v1>(ours);
  theirs.func = find_kernel(ours.func);
}

#if CUDART_VERSION >= 12020
void to_driver(const cudaGraphNodeParams& ours, driver::CUgraphNodeParams& theirs) {
  theirs = bit_cast<driver::CUgraphNodeParams>(ours);
  const auto use_current = [](driver::CUcontext& context) {
    require_no_execution_context(context);
    context = enter_context();
  };
  switch (theirs.type) {
    case driver::CU_GRAPH_NODE_TYPE_KERNEL: return resolve_kernel(theirs.kernel);
    case driver::CU_GRAPH_NODE_TYPE_MEMCPY:
      to_driver(ours.memcpy.copyParams, theirs.memcpy.copyParams);
      return use_current(theirs.memcpy.copyCtx);
    case driver::CU_GRAPH_NODE_TYPE_MEMSET: return use_current(theirs.memset.ctx);
    case driver::CU_GRAPH_NODE_TYPE_CONDITIONAL: return use_current(theirs.conditional.ctx);
    case driver::CU_GRAPH_NODE_TYPE_HOST: return require_no_execution_context(theirs.host.ctx);
    default:
      require(theirs.type <= driver::CU_GRAPH_NODE_TYPE_MEM_FREE, cudaErrorInvalidValue,
              "the builtin runtime does not know this type of node");
  }
}

/// Only these two types have outputs.
void from_driver(const driver::CUgraphNodeParams& theirs, cudaGraphNodeParams& ours) {
  if (theirs.type == driver::CU_GRAPH_NODE_TYPE_MEM_ALLOC)
    ours.alloc.dptr = const_cast<void*>(theirs.alloc.dptr);
#if CUDART_VERSION >= 12030
  if (theirs.type == driver::CU_GRAPH_NODE_TYPE_CONDITIONAL)
    ours.conditional.phGraph_out = theirs.conditional.phGraph_out;
#endif
}
#endif

void add_graph_node_functions(FunctionTable& table) {
  using Adding = CopyNode<driver::cuGraphAddMemcpyNode, cudaGraphNode_t*, cudaGraph_t,
                          const cudaGraphNode_t*, size_t>;
  using Setting = CopyNode<driver::cuGraphMemcpyNodeSetParams, cudaGraphNode_t>;
  using Updating =
      CopyNode<driver::newer::cuGraphExecMemcpyNodeSetParams, cudaGraphExec_t, cudaGraphNode_t>;
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define ADD_COPY_NODE(name, Forms)       \
  ADD(name##1D, Forms::plain);           \
  ADD(name##ToSymbol, Forms::to_symbol); \
  ADD(name##FromSymbol, Forms::from_symbol)
  // NOLINTEND(bugprone-macro-parentheses)
  ADD(cudaGraphKernelNodeGetParams, get_kernel_node);
  ADD_COPY_NODE(cudaGraphAddMemcpyNode, Adding);
  ADD_COPY_NODE(cudaGraphMemcpyNodeSetParams, Setting);
  ADD_COPY_NODE(cudaGraphExecMemcpyNodeSetParams, Updating);
#if CUDART_VERSION >= 12030
  ADD(cudaGraphConditionalHandleCreate, create_condition);
#endif
}

}  // namespace cublas_lazy::builtin
