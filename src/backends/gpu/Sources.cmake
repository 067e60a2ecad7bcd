# Adds the builtin backend, and the kernels that it carries, to the library.
set(planner_sources gemm/estimate.cpp gemm/kernel_table.cpp gemm/plan.cpp gemm/plan_cache.cpp)
set(other_sources
    launch/context.cpp launch/dependent_launch.cpp launch/driver_error.cpp launch/embedded_ptx.cpp
    launch/launcher.cpp launch/load_module.cpp launch/transfer.cpp launch/workspace.cpp launch/xz.cpp
    runtime/allocation.cpp runtime/copies.cpp runtime/devices.cpp runtime/graphs.cpp runtime/launch.cpp
    runtime/modules.cpp runtime/properties.cpp runtime/streams.cpp
    gemm/gemm.cpp gemm/launches.cpp gemm/tensor_map.cpp
    engine.cpp reduction.cpp)
list(TRANSFORM planner_sources PREPEND "${CMAKE_CURRENT_LIST_DIR}/")
list(TRANSFORM other_sources PREPEND "${CMAKE_CURRENT_LIST_DIR}/")
set(embedded_kernels "${CMAKE_CURRENT_BINARY_DIR}/embedded_kernels.inc")
target_sources(cublas_lazy_core PRIVATE ${planner_sources} ${other_sources} "${embedded_kernels}")

# Every GEMM call waits for the planner, and every first use of a kernel for the decoder.
cublas_lazy_optimise("$<$<NOT:$<CONFIG:Debug>>:-O2>" ${planner_sources} "${CMAKE_CURRENT_LIST_DIR}/launch/xz.cpp")

set(ptx_folder "${CMAKE_CURRENT_LIST_DIR}/generated")
set(embedding_script "${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake")
file(GLOB ptx_files CONFIGURE_DEPENDS "${ptx_folder}/*/*/*.ptx")
add_custom_command(
  OUTPUT "${embedded_kernels}"
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${ptx_folder}" "-DOUTPUT=${embedded_kernels}" -P "${embedding_script}"
  DEPENDS "${embedding_script}" ${ptx_files}
  COMMENT "Compressing the kernels" VERBATIM)
set_source_files_properties("${CMAKE_CURRENT_LIST_DIR}/launch/embedded_ptx.cpp" PROPERTIES
                            INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}")
