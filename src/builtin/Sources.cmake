# Adds the builtin backend, and the kernels that it carries, to the library.
set(planner_sources builtin/blas/gemm_estimate.cpp builtin/blas/gemm_kernel.cpp builtin/blas/gemm_plan.cpp
    builtin/blas/plan_memory.cpp)
set(embedded_kernels "${CMAKE_CURRENT_BINARY_DIR}/embedded_kernels.inc")
target_sources(cublas_lazy_core PRIVATE ${planner_sources} "${embedded_kernels}"
    builtin/context.cpp builtin/driver.cpp builtin/transfer.cpp
    builtin/blas/early_start.cpp builtin/blas/embedded_ptx.cpp builtin/blas/engine.cpp builtin/blas/gemm.cpp
    builtin/blas/gemm_launches.cpp builtin/blas/kernels.cpp
    builtin/blas/reduce.cpp builtin/blas/tensor_map.cpp builtin/blas/workspace.cpp builtin/blas/xz.cpp
    builtin/runtime/allocation.cpp builtin/runtime/copies.cpp builtin/runtime/devices.cpp
    builtin/runtime/graphs.cpp builtin/runtime/launch.cpp builtin/runtime/modules.cpp
    builtin/runtime/properties.cpp builtin/runtime/streams.cpp)

# Every GEMM call waits for these.
set_source_files_properties(${planner_sources} PROPERTIES COMPILE_OPTIONS "$<$<NOT:$<CONFIG:Debug>>:-O2>")

set(ptx_folder "${CMAKE_CURRENT_LIST_DIR}/generated")
set(embedding_script "${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake")
file(GLOB ptx_files CONFIGURE_DEPENDS "${ptx_folder}/*.ptx")
add_custom_command(
  OUTPUT "${embedded_kernels}"
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${ptx_folder}" "-DOUTPUT=${embedded_kernels}" -P "${embedding_script}"
  DEPENDS "${embedding_script}" ${ptx_files}
  COMMENT "Compressing the kernels" VERBATIM)
set_source_files_properties(builtin/blas/embedded_ptx.cpp PROPERTIES INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}")
