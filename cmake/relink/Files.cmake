# What `cublas-lazy config` points a build at. The build folder has it as an install does.

set(private "${PROJECT_BINARY_DIR}/lib/cublas_lazy")
configure_file(cmake/relink/relink.cmake "${private}/relink.cmake" COPYONLY)
configure_file(cmake/CudaHeaders.cmake "${private}/CudaHeaders.cmake" COPYONLY)

set(fitting_versions "")
foreach(minor RANGE 30)
  math(EXPR version "${cuda_major} * 1000 + ${minor} * 10")
  string(APPEND fitting_versions "#define cublas_lazy_needs_the_headers_of_cuda_${cuda_major}_not_${version}\n")
endforeach()
configure_file(cmake/relink/require_cuda.h.in "${private}/names/require_cuda_${cuda_major}.h" @ONLY)

set(link_names cublas cublasLt cudart cublas_static cublasLt_static cudart_static)
if(WIN32)
  include(cmake/relink/ImportLibraries.cmake)
else()
  # Empty archives: by then our own has defined everything.
  foreach(name IN LISTS link_names)
    file(CONFIGURE OUTPUT "${private}/names/lib${name}.a" CONTENT "!<arch>\n")
  endforeach()
endif()

if(CUBLAS_LAZY_INSTALL)
  install(FILES "${private}/relink.cmake" "${private}/CudaHeaders.cmake" DESTINATION "${cublas_lazy_private_folder}")
  install(DIRECTORY "${private}/names" DESTINATION "${CMAKE_INSTALL_LIBDIR}/cublas_lazy")
endif()
