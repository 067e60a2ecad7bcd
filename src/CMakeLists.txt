function(cublas_lazy_add_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PUBLIC cublas_lazy_loader)
  target_include_directories(${name} PUBLIC "${PROJECT_SOURCE_DIR}/include")
  target_include_directories(${name} SYSTEM PUBLIC ${cuda_include} core/graphics_types)
  # We define NVIDIA's deprecated functions too.
  target_compile_options(${name} PRIVATE $<IF:$<BOOL:${MSVC}>,/wd4996,-Wno-deprecated-declarations>)
endfunction()

cublas_lazy_add_objects(cublas_lazy_core)
target_compile_options(cublas_lazy_core PRIVATE ${cublas_lazy_small_code})
cublas_lazy_add_unit(cublas_lazy_core core SOURCES
    core/call_log.cpp core/constants.cpp core/driver_api.cpp core/errors.cpp core/function_table.cpp
    core/last_error.cpp core/lt_log.cpp core/native_address.cpp core/streams.cpp fatbin/registry.cpp fatbin/vendor_runtime.cpp
    dispatch/bind.cpp dispatch/module.cpp dispatch/wiring.cpp
    dispatch/entry/slots_blas.cpp dispatch/entry/slots_runtime.cpp)
cublas_lazy_add_unit(cublas_lazy_core blas SOURCES
    blas/ops/backend.cpp blas/ops/views.cpp
    blas/algorithms/multiply.cpp blas/algorithms/solve.cpp blas/algorithms/tiled.cpp
    blas/api/arguments.cpp blas/api/call.cpp blas/api/gemm.cpp blas/api/gemm_functions.cpp blas/api/handle.cpp
    blas/api/legacy_handle.cpp blas/api/logger.cpp blas/api/submit.cpp blas/api/transfers.cpp
    blas/api/xt_handle.cpp)
# A caller in C may give any number for an attribute, whatever the enum of our headers can hold.
if(CUBLAS_LAZY_SANITIZE)
  set(any_enum -fno-sanitize=enum)
endif()
cublas_lazy_add_unit(cublas_lazy_core blas_routines SOURCES
    blas/api/batched_gemv.cpp blas/api/lapack.cpp blas/api/level_1.cpp blas/api/level_1_ex.cpp
    blas/api/level_2.cpp blas/api/level_3.cpp blas/api/matrix_copies.cpp
    blas/lt/algorithm.cpp blas/lt/descriptor.cpp blas/lt/descriptor_functions.cpp blas/lt/epilogue.cpp
    blas/lt/heuristics.cpp blas/lt/layout.cpp blas/lt/matmul.cpp blas/lt/matmul_request.cpp blas/lt/transform.cpp
    blas/lt/types.cpp
    OPTIONS ${any_enum})
cublas_lazy_add_unit(cublas_lazy_core bridge_blas SOURCES
    bridge/blas/batched_gemv.cpp bridge/blas/cublas_10.cpp bridge/blas/grouped_gemm.cpp
    bridge/blas/handle_state.cpp bridge/blas/hints.cpp bridge/blas/remembered.cpp bridge/blas/split_gemm.cpp
    bridge/blas/split_vectors.cpp bridge/blas/vendor_handles.cpp bridge/blas/wide.cpp bridge/blas/wide_call.cpp)
target_sources(cublas_lazy_core PRIVATE bridge/lt/lt_10.cpp bridge/lt/lt_attributes.cpp)
cublas_lazy_add_unit(cublas_lazy_core bridge_runtime SOURCES
    bridge/constants.cpp bridge/create_hint.cpp bridge/native.cpp bridge/standalone.cpp
    bridge/version_queries.cpp
    bridge/runtime/capture.cpp bridge/runtime/driver_queries.cpp bridge/runtime/graph_edges.cpp
    bridge/runtime/graph_execution.cpp bridge/runtime/launch.cpp bridge/runtime/layout.cpp
    bridge/runtime/memory.cpp bridge/runtime/properties.cpp bridge/runtime/renamed.cpp
    bridge/runtime/resources.cpp)
cublas_lazy_add_unit(cublas_lazy_core cpu SOURCES
    backends/cpu/allocation.cpp backends/cpu/backend.cpp backends/cpu/bounds.cpp backends/cpu/copies.cpp
    backends/cpu/device.cpp backends/cpu/heap.cpp backends/cpu/streams.cpp backends/cpu/system_blas.cpp)
set(vectorised "$<$<NOT:$<CONFIG:Debug>>:-O3>")
# In every build type, so that a square root is an instruction and needs no -lm.
set(inlined -O2)
# With their checks, more takes longer to compile than it saves.
if(CUBLAS_LAZY_SANITIZE)
  set(vectorised -O1)
  set(inlined -O1)
endif()
cublas_lazy_add_unit(cublas_lazy_core cpu_gemm SOURCES backends/cpu/matmul.cpp OPTIONS ${vectorised})
cublas_lazy_add_unit(cublas_lazy_core cpu_loops SOURCES
    blas/ops/host_numbers.cpp backends/cpu/factor.cpp backends/cpu/fused.cpp backends/cpu/loops.cpp
    OPTIONS ${inlined} -fno-math-errno)

include(backends/gpu/Sources.cmake)

function(cublas_lazy_add_note role)
  cublas_lazy_add_objects(cublas_lazy_note_${role} dispatch/entry/note.cpp)
  target_compile_definitions(cublas_lazy_note_${role} PRIVATE CUBLAS_LAZY_ROLE=${role})
endfunction()

cublas_lazy_add_note(cublas_and_runtime)
cublas_lazy_add_note(cublas_alone)

# The entry points are compiled twice: hidden for the archives, visible for the shared library.
set(blas_entry_sources dispatch/entry/exports_blas.cpp dispatch/entry/exports_legacy.cpp
    dispatch/entry/exports_lt.cpp)
set(runtime_entry_sources dispatch/entry/exports_runtime.cpp dispatch/entry/exports_per_thread.cpp)
cublas_lazy_add_objects(cublas_lazy_blas_entries dispatch/c_api.cpp ${blas_entry_sources})
cublas_lazy_add_objects(cublas_lazy_runtime_entries ${runtime_entry_sources})
cublas_lazy_add_objects(cublas_lazy_hooks fatbin/hooks.cpp)
cublas_lazy_add_objects(cublas_lazy_visible_entries dispatch/c_api.cpp fatbin/hooks.cpp ${blas_entry_sources}
                        ${runtime_entry_sources})
set_target_properties(cublas_lazy_visible_entries PROPERTIES CXX_VISIBILITY_PRESET default)
set(with_runtime cublas_lazy_runtime_entries cublas_lazy_hooks cublas_lazy_note_cublas_and_runtime)

# In every build type an entry point must be a jump, and not a call.
if(NOT CUBLAS_LAZY_SANITIZE AND NOT MSVC)
  set_source_files_properties(${blas_entry_sources} ${runtime_entry_sources} fatbin/hooks.cpp
                              dispatch/stand_in/core.cpp PROPERTIES COMPILE_OPTIONS -O2)
endif()

set(inner_objects $<TARGET_OBJECTS:cublas_lazy_core> $<TARGET_OBJECTS:cublas_lazy_loader>)

function(cublas_lazy_make_public target export_name)
  add_library(cublas_lazy::${export_name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${export_name}
                        ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
                        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
  target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                             "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  target_include_directories(${target} SYSTEM INTERFACE "$<BUILD_INTERFACE:${cuda_include}>")
  target_link_libraries(${target} PRIVATE ${cublas_lazy_system_libraries})
  if(MSVC)
    target_compile_definitions(${target} INTERFACE CUBLAS_LAZY_NO_AUTOLINK)
  endif()
endfunction()

# Further arguments are the object libraries that it has beside cuBLAS's entry points.
function(cublas_lazy_add_archive target export_name)
  set(entry_objects $<TARGET_OBJECTS:cublas_lazy_blas_entries>)
  foreach(objects IN LISTS ARGN)
    list(APPEND entry_objects $<TARGET_OBJECTS:${objects}>)
  endforeach()
  if(cublas_lazy_has_private_runtime)
    set(script "${PROJECT_SOURCE_DIR}/cmake/SealArchive.cmake")
    separate_arguments(link NATIVE_COMMAND "${CMAKE_CXX_COMPILER_ARG1}")
    list(PREPEND link "${CMAKE_CXX_COMPILER}")
    if(CMAKE_SYSROOT)
      list(APPEND link "--sysroot=${CMAKE_SYSROOT}")
    endif()
    if(CMAKE_CXX_COMPILER_TARGET)
      list(APPEND link "--target=${CMAKE_CXX_COMPILER_TARGET}")
    endif()
    add_custom_command(
      OUTPUT ${target}.o
      COMMAND "${CMAKE_COMMAND}" "-DLINK=${link}" "-DNM=${CMAKE_NM}" "-DOBJCOPY=${CMAKE_OBJCOPY}"
              "-DENTRY_OBJECTS=${entry_objects}" "-DOBJECTS=${inner_objects}" -DOUTPUT=${target}.o
              "-DIS_COFF=${WIN32}"
              -P "${script}"
      DEPENDS "${script}" "${PROJECT_SOURCE_DIR}/cmake/SealCoff.ld" ${entry_objects} ${inner_objects}
      COMMENT "Sealing ${target}" VERBATIM)
    add_library(${target} STATIC "${CMAKE_CURRENT_BINARY_DIR}/${target}.o")
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
    add_dependencies(${target} cublas_lazy_blas_entries ${ARGN} cublas_lazy_core cublas_lazy_loader)
  else()
    add_library(${target} STATIC ${entry_objects} ${inner_objects})
  endif()
  cublas_lazy_make_public(${target} ${export_name})
endfunction()

cublas_lazy_add_archive(cublas_lazy cublas_lazy ${with_runtime})
cublas_lazy_add_archive(cublas_lazy_blas blas cublas_lazy_note_cublas_alone)

# Exports the names that match the patterns, under a version node.
function(cublas_lazy_export target node patterns)
  if(MSVC)
    # This exports what the target's own objects define.
    set_target_properties(${target} PROPERTIES WINDOWS_EXPORT_ALL_SYMBOLS ON)
    return()
  endif()
  set(version_script "${CMAKE_CURRENT_BINARY_DIR}/${target}.map")
  file(CONFIGURE OUTPUT "${version_script}" CONTENT "@node@ { global: @patterns@; local: *; };\n")
  set_target_properties(${target} PROPERTIES LINK_DEPENDS "${version_script}")
  target_link_options(${target} PRIVATE "LINKER:--version-script=${version_script},--gc-sections")
endfunction()

if(MSVC)
  add_library(cublas_lazy_inner STATIC ${inner_objects})
endif()

# A shared library with all of our code behind the entry points in the further arguments.
function(cublas_lazy_add_shared target node patterns)
  add_library(${target} SHARED ${ARGN})
  cublas_lazy_export(${target} "${node}" "${patterns}")
  if(MSVC)
    target_link_libraries(${target} PRIVATE cublas_lazy_inner)
  else()
    target_sources(${target} PRIVATE ${inner_objects})
  endif()
  if(cublas_lazy_has_private_runtime)
    target_link_options(${target} PRIVATE ${cublas_lazy_static_runtime} LINKER:--no-undefined)
  endif()
endfunction()

# NVIDIA's libraries import from each other by version node, so they pass over symbols under ours.
cublas_lazy_add_shared(cublas_lazy_shared CUBLAS_LAZY_${cuda_major} "cublas*;cuda*;__cuda*"
                       $<TARGET_OBJECTS:cublas_lazy_visible_entries>
                       $<TARGET_OBJECTS:cublas_lazy_note_cublas_and_runtime>)
if(WIN32)
  set_target_properties(cublas_lazy_shared PROPERTIES PREFIX "" RUNTIME_OUTPUT_NAME cublas_lazy_shared_${cuda_major})
else()
  set_target_properties(cublas_lazy_shared PROPERTIES SOVERSION ${cuda_major})
endif()
cublas_lazy_make_public(cublas_lazy_shared shared)

if(CUBLAS_LAZY_BUILD_TOOL)
  include(dispatch/stand_in/Targets.cmake)
  if(NOT WIN32)
    add_subdirectory(auditor)
  endif()
endif()

# For the command and the tests, which use the C++ interfaces behind the entry points.
add_library(cublas_lazy_internals STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:cublas_lazy_loader>)
target_link_libraries(cublas_lazy_internals PUBLIC cublas_lazy_core cublas_lazy_blas_entries ${with_runtime})

if(CUBLAS_LAZY_WHEEL AND NOT WIN32)
  include(../cmake/SharedKernels.cmake)
endif()
