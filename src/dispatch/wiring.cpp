#include "src/dispatch/wiring.hpp"

#include "loader/os/published.hpp"
#include "src/backends/cpu/cpu.hpp"
#include "src/backends/gpu/runtime/runtime.hpp"
#include "src/blas/api/api.hpp"
#include "src/blas/lt/lt.hpp"
#include "src/bridge/bridge.hpp"
#include "src/core/last_error.hpp"

namespace cublas_lazy {
namespace {

Published<Implementations> published_implementations;

}  // namespace

const Implementations& implementations() {
  return published_implementations.get_or_make([] {
    auto all = std::make_unique<Implementations>();
    bridge::add_standalone_functions(all->fallbacks);
    bridge::add_wide_functions(all->fallbacks);
    bridge::add_grouped_gemm(all->fallbacks);
    bridge::add_batched_gemv(all->fallbacks);
    bridge::add_hints(all->fallbacks);
    bridge::add_math_mode(all->adapters);
    bridge::add_gemm_ex_for_10(all->adapters);
    bridge::add_batch_limits_for_10(all->wrappers_for_10);
    bridge::add_lt_for_10(all->adapters);
    bridge::add_lt_attributes(all->adapters);
    bridge::add_property_queries(*all);
    bridge::add_resource_functions(*all);
    bridge::add_graph_edge_functions(*all);
    bridge::add_graph_execution_functions(*all);
    bridge::add_capture_functions(*all);
    bridge::add_memory_functions(*all);
    bridge::add_launch_functions(*all);
    bridge::add_driver_queries(*all);
    bridge::add_renamed_functions(*all);
    bridge::add_version_queries(all->guessed_versions);
    bridge::add_create_with_hint(all->wrappers);
    bridge::add_handle_watchers(all->wrappers);
    add_error_wrappers(all->wrappers);

    blas::add_transfer_functions(all->routines);
    blas::add_level_1(all->routines);
    blas::add_level_1_ex(all->routines);
    blas::add_level_2(all->routines);
    blas::add_batched_gemv(all->routines);
    blas::add_gemm_functions(all->routines);
    blas::add_level_3(all->routines);
    blas::add_matrix_copies(all->routines);
    blas::add_lapack(all->routines);
    for (FunctionTable* table : {&all->builtin, &all->cpu}) {
      table->add_all_of(all->routines);
      bridge::add_version_queries(*table);
      add_error_queries(*table);
      blas::add_handle_functions(*table);
      blas::add_xt_handle_functions(*table);
      blas::add_legacy_handle_functions(*table);
      blas::add_logger_functions(*table);
      lt::add_descriptor_functions(*table);
      lt::add_algorithm_functions(*table);
      lt::add_heuristics(*table);
      lt::add_matmul(*table);
      lt::add_transform(*table);
    }
    builtin::add_device_functions(all->builtin);
    builtin::add_property_functions(all->builtin);
    builtin::add_allocation_functions(all->builtin);
    builtin::add_copy_functions(all->builtin);
    builtin::add_stream_functions(all->builtin);
    builtin::add_graph_functions(all->builtin);
    builtin::add_launch_functions(all->builtin);
    builtin::add_graph_node_functions(all->builtin);
    builtin::add_array_functions(all->builtin);
    builtin::add_array_copies(all->builtin);
    builtin::add_passed_on_functions(all->builtin);
    cpu::add_device_functions(all->cpu);
    cpu::add_allocation_functions(all->cpu);
    cpu::add_copy_functions(all->cpu);
    cpu::add_stream_functions(all->cpu);
    return all;
  });
}

}  // namespace cublas_lazy
