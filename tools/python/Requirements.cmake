# What a build of the wheel needs from outside. pip cannot install system packages, so all that are
# missing are named at once, and before any download.

include(CheckLanguage)
set(missing "")
if(NOT CMAKE_TOOLCHAIN_FILE)
  check_language(CXX)
endif()
if(CMAKE_CXX_COMPILER OR CMAKE_TOOLCHAIN_FILE)
  enable_language(CXX)
else()
  unset(CMAKE_CXX_COMPILER CACHE)
  list(APPEND missing "g++:gcc-c++")
endif()
foreach(part spdlog/logger.h=libspdlog-dev:spdlog-devel CLI/CLI.hpp=libcli11-dev:cli11-devel
        nlohmann/json.hpp=nlohmann-json3-dev:json-devel)
  string(REPLACE "=" ";" part "${part}")
  list(POP_FRONT part header packages)
  unset(folder)
  find_path(folder ${header} NO_CACHE CMAKE_FIND_ROOT_PATH_BOTH)
  if(NOT folder)
    list(APPEND missing ${packages})
  endif()
endforeach()
if(missing)
  list(JOIN missing " " missing)
  string(REGEX REPLACE ":[^ ]+" "" debian "${missing}")
  string(REGEX REPLACE "[^ ]+:" "" fedora "${missing}")
  message(FATAL_ERROR "Building cublas_lazy needs system packages that are missing:\n"
                      "  sudo apt-get install ${debian}\n  sudo dnf install ${fedora} libstdc++-static\n"
                      "Headers in another place are found through CMAKE_PREFIX_PATH.")
endif()

# Those that CUBLAS_LAZY_CUDA_INCLUDE_<major> names, or else the newest of that major, from PyPI.
function(cublas_lazy_headers_of major result)
  if(NOT major MATCHES "^1[123]$")
    message(FATAL_ERROR "CUBLAS_LAZY_MAJORS is a list of 11, 12 and 13, and has ${major}.")
  endif()
  if(CUBLAS_LAZY_CUDA_INCLUDE_${major})
    include("${root}/cmake/CudaHeaders.cmake")
    _cublas_lazy_check_headers("${CUBLAS_LAZY_CUDA_INCLUDE_${major}}" found problem)
    if(problem OR NOT found EQUAL major)
      message(FATAL_ERROR "CUBLAS_LAZY_CUDA_INCLUDE_${major} holds no headers of CUDA ${major}. ${problem}")
    endif()
    set(${result} "${CUBLAS_LAZY_CUDA_INCLUDE_${major}}" PARENT_SCOPE)
    return()
  endif()
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter)
  # Not by PYTHONPATH, which holds the environment that pip builds in.
  execute_process(COMMAND "${Python_EXECUTABLE}" -B -m releases newest-${major} --include
                  WORKING_DIRECTORY "${root}/tools" OUTPUT_VARIABLE folders OUTPUT_STRIP_TRAILING_WHITESPACE
                  RESULT_VARIABLE has_failed)
  if(has_failed)
    message(FATAL_ERROR "NVIDIA's headers of CUDA ${major} cannot be downloaded. Name their folders with "
                        "pip's -C cmake.define.CUBLAS_LAZY_CUDA_INCLUDE_${major}=dir[;dir].")
  endif()
  set(${result} "${folders}" PARENT_SCOPE)
endfunction()
