# Adds the builtin backend, and the kernels that it carries, to the library.
function(cublas_lazy_add_gpu_unit name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "SOURCES;OPTIONS")
  list(TRANSFORM given_SOURCES PREPEND backends/gpu/)
  cublas_lazy_add_unit(cublas_lazy_core ${name} SOURCES ${given_SOURCES} OPTIONS ${given_OPTIONS})
endfunction()

cublas_lazy_add_gpu_unit(gpu SOURCES
    launch/context.cpp launch/device_facts.cpp launch/edit_ptx.cpp launch/kernel_images.cpp launch/driver_error.cpp
    launch/launcher.cpp launch/load_module.cpp launch/scratch.cpp launch/transfer.cpp
    runtime/allocation.cpp runtime/copies.cpp runtime/devices.cpp runtime/graphs.cpp runtime/launch.cpp
    runtime/arrays.cpp runtime/formats.cpp runtime/graph_nodes.cpp runtime/modules.cpp runtime/pass_on.cpp
    runtime/symbols.cpp
    runtime/properties.cpp runtime/streams.cpp runtime/volume_copies.cpp
    gemm/alternatives.cpp gemm/emulation.cpp gemm/fusion.cpp gemm/gemm.cpp gemm/launches.cpp gemm/packing.cpp
    gemm/prefetch.cpp gemm/tensor_map.cpp
    routines/factorisations.cpp routines/matrices.cpp routines/solves.cpp routines/vectors.cpp backend.cpp)
# Every GEMM call waits for the planner, and every first use of a kernel for the decoder.
cublas_lazy_add_gpu_unit(gpu_planner OPTIONS "$<$<NOT:$<CONFIG:Debug>>:-O2>" SOURCES
    gemm/contest.cpp gemm/correction.cpp gemm/estimate.cpp gemm/geometry.cpp gemm/kernel_table.cpp gemm/plan.cpp
    gemm/plan_cache.cpp gemm/traits.cpp launch/recency.cpp launch/xz.cpp)

set(embedded_kernels "${CMAKE_CURRENT_BINARY_DIR}/embedded_kernels.inc")
set(kernel_sources "${CMAKE_CURRENT_LIST_DIR}/launch/embedded_kernels.cpp" "${embedded_kernels}")
if(NOT CUBLAS_LAZY_WHEEL OR WIN32)
  target_sources(cublas_lazy_core PRIVATE ${kernel_sources})
endif()
set(kernel_folder "${CMAKE_CURRENT_LIST_DIR}/generated")
set(embedding_script "${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake")
file(GLOB kernel_files CONFIGURE_DEPENDS "${kernel_folder}/*/*/packed.*" "${kernel_folder}/machine_code/*")
add_custom_command(
  OUTPUT "${embedded_kernels}"
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${kernel_folder}" "-DOUTPUT=${embedded_kernels}" -P "${embedding_script}"
  DEPENDS "${embedding_script}" ${kernel_files}
  COMMENT "Embedding the kernels" VERBATIM)
set_source_files_properties("${CMAKE_CURRENT_LIST_DIR}/launch/embedded_kernels.cpp" PROPERTIES
                            INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}")
