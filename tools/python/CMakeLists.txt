# The wheel: one build of the library for each CUDA major, installed side by side.
cmake_minimum_required(VERSION 3.21)
project(cublas_lazy LANGUAGES NONE)
get_filename_component(root "${PROJECT_SOURCE_DIR}/../.." ABSOLUTE)

set(CUBLAS_LAZY_MAJORS "11;12;13" CACHE STRING "The CUDA majors to build for")
option(CUBLAS_LAZY_PACKAGE "Insist on the licences, as the wheel is for other machines" OFF)
option(CUBLAS_LAZY_WERROR "Treat compiler warnings as errors" OFF)

include(Requirements.cmake)
include(ExternalProject)
include(GNUInstallDirs)

set(majors ${CUBLAS_LAZY_MAJORS})
list(SORT majors)
list(GET majors -1 newest)
set(previous "")
foreach(major IN LISTS majors)
  cublas_lazy_headers_of(${major} headers)
  set(folder "${PROJECT_BINARY_DIR}/${major}")
  string(COMPARE NOTEQUAL ${major} ${newest} omits_command)
  set(settings "-DCUBLAS_LAZY_CUDA_INCLUDE:STRING=${headers}" -DCUBLAS_LAZY_WHEEL:BOOL=ON -DBUILD_TESTING:BOOL=OFF
      -DCMAKE_INSTALL_LIBDIR:PATH=cuda${major}/lib -DCUBLAS_LAZY_OMIT_COMMAND:BOOL=${omits_command})
  foreach(name CMAKE_TOOLCHAIN_FILE CMAKE_MAKE_PROGRAM CMAKE_CXX_COMPILER CMAKE_PREFIX_PATH CUBLAS_LAZY_WERROR)
    if(${name})
      list(APPEND settings "-D${name}:STRING=${${name}}")
    endif()
  endforeach()
  ExternalProject_Add(cuda${major} SOURCE_DIR "${root}" BINARY_DIR "${folder}" DEPENDS ${previous}
                      CMAKE_CACHE_ARGS ${settings} BUILD_ALWAYS ON USES_TERMINAL_BUILD ON INSTALL_COMMAND "")
  set(previous cuda${major})
  install(CODE "execute_process(COMMAND \"${CMAKE_COMMAND}\" --install \"${folder}\" --strip
                --prefix \"\${CMAKE_INSTALL_PREFIX}\" OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)")
endforeach()

include("${root}/cmake/Documents.cmake")
