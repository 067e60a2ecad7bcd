# Options for everything in this project. They are set for its folders, so no consumer gets them.

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_UNITY_BUILD OFF)

# Sealing the archive needs machine code, even if the parent project uses link-time optimisation.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
add_compile_options(-fno-lto -ffunction-sections -fdata-sections)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion)
if(CUBLAS_LAZY_WERROR)
  add_compile_options(-Werror)
endif()

if(CUBLAS_LAZY_SANITIZE)
  add_compile_options(-fsanitize=${CUBLAS_LAZY_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${CUBLAS_LAZY_SANITIZE})
endif()

# For code that runs once in a process, and is carried by every program that links us.
set(cublas_lazy_small_code "$<$<CONFIG:Release,RelWithDebInfo>:-Os>")

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
set(cublas_lazy_system_libraries ${CMAKE_DL_LIBS} ${CMAKE_THREAD_LIBS_INIT} m)

# Adds a header-only dependency. Its CMake package is not used: Debian's ties it to one architecture.
function(cublas_lazy_use_headers target header debian_package)
  string(MAKE_C_IDENTIFIER "CUBLAS_LAZY_FOLDER_OF_${header}" variable)
  find_path(${variable} ${header} CMAKE_FIND_ROOT_PATH_BOTH)
  mark_as_advanced(${variable})
  if(NOT ${variable})
    message(FATAL_ERROR "cublas_lazy needs <${header}>. Install ${debian_package}, add its prefix "
                        "to CMAKE_PREFIX_PATH, or run tools/quickstart.")
  endif()
  target_include_directories(${target} SYSTEM PRIVATE "${${variable}}")
endfunction()
