# The wheel has thirteen binaries that need the kernels. They share one archive and one shared library.

add_custom_target(cublas_lazy_embed_kernels DEPENDS "${embedded_kernels}")
add_library(cublas_lazy_kernels STATIC ${kernel_sources})
add_library(cublas_lazy_shared_kernels SHARED ${kernel_sources})
foreach(target cublas_lazy_kernels cublas_lazy_shared_kernels)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  add_dependencies(${target} cublas_lazy_embed_kernels)
endforeach()
set_target_properties(cublas_lazy_kernels PROPERTIES EXPORT_NAME kernels)
# A process may hold two versions of cublas_lazy, and each needs its own kernels.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${kernel_folder}/digest.txt")
file(STRINGS "${kernel_folder}/digest.txt" digest REGEX "^[0-9a-f]+$")
string(SUBSTRING ${digest} 0 8 digest)
set_target_properties(cublas_lazy_shared_kernels PROPERTIES OUTPUT_NAME kernels_of_cublas_lazy_${digest}
                      EXPORT_NAME shared_kernels CXX_VISIBILITY_PRESET default)
cublas_lazy_export(cublas_lazy_shared_kernels KERNELS_${digest} "*embedded_*")
target_link_options(cublas_lazy_shared_kernels PRIVATE ${cublas_lazy_static_runtime} LINKER:--as-needed)
install(TARGETS cublas_lazy_kernels cublas_lazy_shared_kernels EXPORT cublas_lazy
        DESTINATION "${cublas_lazy_private_folder}")

target_link_libraries(cublas_lazy_internals PUBLIC cublas_lazy_shared_kernels)
foreach(target cublas_lazy_shared cublas_lazy_stand_in_core)
  target_link_libraries(${target} PRIVATE cublas_lazy_shared_kernels)
endforeach()
set_target_properties(cublas_lazy_shared PROPERTIES INSTALL_RPATH "$ORIGIN/../../${cublas_lazy_private_folder}")
set_target_properties(cublas_lazy_stand_in_core PROPERTIES INSTALL_RPATH "$ORIGIN/../..")

function(cublas_lazy_install_linker_script name inputs)
  file(CONFIGURE OUTPUT scripts/${name} CONTENT "INPUT(${inputs})\n")
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/scripts/${name}" TYPE LIB)
endfunction()

# A wheel holds no links.
cublas_lazy_install_linker_script(libcublas_lazy_shared.so libcublas_lazy_shared.so.${cuda_major})

# So that one flag still links both parts.
foreach(target cublas_lazy cublas_lazy_blas)
  target_link_libraries(${target} INTERFACE cublas_lazy_kernels)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${target}_code)
  cublas_lazy_install_linker_script(lib${target}.a
      "lib${target}_code.a ../../${cublas_lazy_private_folder}/libcublas_lazy_kernels.a")
endforeach()
