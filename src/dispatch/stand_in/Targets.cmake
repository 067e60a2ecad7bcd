# The stand-ins for NVIDIA's three libraries of this build's major, and the core that they share.
# `cublas-lazy run` puts folders on the loader's path, so on Linux each stand-in has its own.

function(cublas_lazy_place_stand_in target folder file_name)
  if(WIN32)
    set(folder "")
  endif()
  set(folder "stand-ins/${cuda_major}${folder}")
  # The one file is named by its soname. With a link beside it, a linker could take it for NVIDIA's.
  get_filename_component(stem "${file_name}" NAME_WE)
  get_filename_component(suffix "${file_name}" EXT)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${stem} SUFFIX ${suffix}
                        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/cublas_lazy/${folder}"
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/cublas_lazy/${folder}")
  if(CUBLAS_LAZY_INSTALL)
    install(TARGETS ${target} LIBRARY DESTINATION "${cublas_lazy_private_folder}/${folder}" COMPONENT stand_ins
                              RUNTIME DESTINATION "${cublas_lazy_private_folder}/${folder}" COMPONENT stand_ins)
  endif()
endfunction()

cublas_lazy_add_objects(cublas_lazy_stand_in_entries dispatch/stand_in/core.cpp)
set_target_properties(cublas_lazy_stand_in_entries PROPERTIES CXX_VISIBILITY_PRESET default)
cublas_lazy_add_note(stand_in)
cublas_lazy_add_shared(cublas_lazy_stand_in_core "" "stand_in_*" $<TARGET_OBJECTS:cublas_lazy_stand_in_entries>
                       $<TARGET_OBJECTS:cublas_lazy_hooks> $<TARGET_OBJECTS:cublas_lazy_note_stand_in>)
target_link_libraries(cublas_lazy_stand_in_core PRIVATE ${cublas_lazy_system_libraries})
if(WIN32)
  cublas_lazy_place_stand_in(cublas_lazy_stand_in_core "" cublas_lazy_stand_in_${cuda_major}.dll)
else()
  cublas_lazy_place_stand_in(cublas_lazy_stand_in_core "" libcublas_lazy_stand_in.so.${cuda_major})
endif()

add_custom_target(cublas_lazy_stand_ins)

function(cublas_lazy_add_stand_in name number)
  set(target cublas_lazy_stand_in_${name})
  string(REPLACE "." "" dll_number ${number})
  set(file_name lib${name}.so.${number})
  if(WIN32)
    set(file_name ${name}64_${dll_number}.dll)
  endif()
  cublas_lazy_add_objects(${target}_entries ${ARGN})
  target_compile_definitions(${target}_entries PRIVATE CUBLAS_LAZY_STAND_IN)
  set_target_properties(${target}_entries PROPERTIES CXX_VISIBILITY_PRESET default)
  add_library(${target} SHARED $<TARGET_OBJECTS:${target}_entries>)
  cublas_lazy_export(${target} ${file_name} "cublas*;cuda*;__cuda*")
  cublas_lazy_place_stand_in(${target} /${name} ${file_name})
  target_link_libraries(${target} PRIVATE cublas_lazy_stand_in_core)
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/..")
  if(cublas_lazy_has_private_runtime)
    target_link_options(${target} PRIVATE ${cublas_lazy_static_runtime})
  endif()
  add_dependencies(cublas_lazy_stand_ins ${target})
endfunction()

cublas_lazy_add_stand_in(cublas ${cuda_major} dispatch/entry/exports_blas.cpp
                         dispatch/entry/exports_legacy.cpp)
if(WIN32)
  cublas_lazy_add_stand_in(cublasLt ${cuda_major} dispatch/entry/exports_lt.cpp)
else()
  cublas_lazy_add_stand_in(cublasLt ${cuda_major} dispatch/stand_in/lt.cpp)
  target_link_libraries(cublas_lazy_stand_in_cublasLt PRIVATE ${CMAKE_DL_LIBS})
  # Its entry points only work as jumps.
  set_source_files_properties(dispatch/stand_in/lt.cpp PROPERTIES COMPILE_DEFINITIONS CUBLAS_LAZY_MAJOR="${cuda_major}"
                              COMPILE_OPTIONS "-O2;-foptimize-sibling-calls;-fno-sanitize=all")
endif()
string(REPLACE 11 11.0 runtime_number ${cuda_major})
cublas_lazy_add_stand_in(cudart ${runtime_number} ${runtime_entry_sources} dispatch/stand_in/hooks.cpp)
