include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/cublas_lazy")

if(CUBLAS_LAZY_WHEEL AND WIN32)
  # MSVC cannot link MinGW's archives, so both targets are the DLL.
  set_target_properties(cublas_lazy cublas_lazy_blas PROPERTIES EXCLUDE_FROM_ALL ON)
  install(TARGETS cublas_lazy_shared RUNTIME DESTINATION "${CMAKE_INSTALL_LIBDIR}")
  configure_file(cmake/dll-targets.cmake.in package/cublas_lazy-targets.cmake @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/package/cublas_lazy-targets.cmake" DESTINATION "${package_folder}")
  set(pc_names "")
else()
  if(CUBLAS_LAZY_WHEEL)
    set(link_to_shared LIBRARY NAMELINK_SKIP)
  endif()
  install(TARGETS cublas_lazy cublas_lazy_blas cublas_lazy_shared EXPORT cublas_lazy ${link_to_shared})
  install(EXPORT cublas_lazy NAMESPACE cublas_lazy:: FILE cublas_lazy-targets.cmake
          DESTINATION "${package_folder}")
  set(pc_names cublas_lazy cublas_lazy_blas cublas_lazy_shared)
endif()
install(DIRECTORY include/ TYPE INCLUDE)
if(CUBLAS_LAZY_BUILD_TOOL AND NOT CUBLAS_LAZY_OMIT_COMMAND)
  install(TARGETS cublas-lazy)
endif()

# A package is used on other machines, where the folders of our CUDA headers mean nothing.
if(NOT CUBLAS_LAZY_PACKAGE AND NOT CUBLAS_LAZY_WHEEL)
  set(known_cuda_include ${cuda_include})
endif()

configure_file(cmake/cublas_lazy-config.cmake.in package/cublas_lazy-config.cmake @ONLY)
write_basic_package_version_file("${PROJECT_BINARY_DIR}/package/cublas_lazy-config-version.cmake"
                                 COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/package/cublas_lazy-config.cmake"
              "${PROJECT_BINARY_DIR}/package/cublas_lazy-config-version.cmake"
              cmake/CudaHeaders.cmake
        DESTINATION "${package_folder}")

# Paths relative to the .pc file, so that an install can be moved.
file(RELATIVE_PATH pc_to_include "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM known_cuda_include REPLACE " " "\\\\ " OUTPUT_VARIABLE pc_cuda_flags)
list(TRANSFORM pc_cuda_flags PREPEND "-I")
list(JOIN pc_cuda_flags " " pc_cuda_flags)
foreach(pc_name IN LISTS pc_names)
  configure_file(cmake/cublas_lazy.pc.in package/${pc_name}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/package/${pc_name}.pc"
          DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endforeach()

# CMake strips no archive, and these would carry the debug data of the C++ runtime.
if((CUBLAS_LAZY_PACKAGE OR CUBLAS_LAZY_WHEEL) AND NOT WIN32)
  foreach(target cublas_lazy cublas_lazy_blas)
    install(CODE "execute_process(COMMAND \"${CMAKE_STRIP}\" --strip-unneeded --enable-deterministic-archives
      \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_LIBDIR}/$<TARGET_FILE_NAME:${target}>\"
      COMMAND_ERROR_IS_FATAL ANY)")
  endforeach()
endif()

if(CUBLAS_LAZY_PACKAGE)
  include(cmake/Package.cmake)
endif()
