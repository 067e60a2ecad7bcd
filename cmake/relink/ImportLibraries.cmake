# Import libraries for the DLL in Microsoft's format, under our link names and under NVIDIA's.

find_program(CUBLAS_LAZY_DLLTOOL NAMES llvm-dlltool)
if(NOT CUBLAS_LAZY_DLLTOOL)
  message(FATAL_ERROR "cublas_lazy needs llvm-dlltool for Microsoft's import libraries. Install llvm.")
endif()

set(definitions "${PROJECT_BINARY_DIR}/cublas_lazy_shared.def")
target_link_options(cublas_lazy_shared PRIVATE "LINKER:--output-def,${definitions}")

set(own_names cublas_lazy cublas_lazy_shared)
list(TRANSFORM own_names REPLACE ".+" "${PROJECT_BINARY_DIR}/lib/\\0.lib")
list(TRANSFORM link_names REPLACE ".+" "${private}/names/\\0.lib")
foreach(file IN LISTS own_names link_names)
  add_custom_command(
    OUTPUT "${file}" DEPENDS cublas_lazy_shared VERBATIM
    COMMAND "${CUBLAS_LAZY_DLLTOOL}" -m i386:x86-64 -d "${definitions}" -D $<TARGET_FILE_NAME:cublas_lazy_shared>
            -l "${file}")
endforeach()
add_custom_target(cublas_lazy_import_libraries ALL DEPENDS ${own_names} ${link_names})
install(FILES ${own_names} TYPE LIB)
