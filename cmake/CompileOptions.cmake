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

if(MSVC)
  add_compile_options(/utf-8 /permissive- /Zc:__cplusplus /bigobj /W3 "$<$<BOOL:${CUBLAS_LAZY_WERROR}>:/WX>"
                      "$<$<COMPILE_LANGUAGE:CXX>:/FI${PROJECT_SOURCE_DIR}/loader/base/gnu_builtins.hpp>")
  add_compile_definitions(CUBLAS_LAZY_NO_AUTOLINK _CRT_SECURE_NO_WARNINGS)
else()
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-fno-lto;-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion>"
                      "$<$<BOOL:${CUBLAS_LAZY_WERROR}>:-Werror>")
endif()
if(WIN32)
  set(cublas_lazy_platform windows)
  add_compile_definitions(NOMINMAX)
else()
  set(cublas_lazy_platform posix)
  add_compile_options(-ffunction-sections -fdata-sections)
endif()

if(CUBLAS_LAZY_SANITIZE)
  add_compile_options(-fsanitize=${CUBLAS_LAZY_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${CUBLAS_LAZY_SANITIZE})
endif()

# Sanitizers must see the C++ runtime's allocations and locks, so their builds share the program's.
# With MSVC the runtime is always the program's.
if(MSVC OR CUBLAS_LAZY_SANITIZE OR CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  set(cublas_lazy_has_private_runtime FALSE)
else()
  set(cublas_lazy_has_private_runtime TRUE)
endif()
set(cublas_lazy_static_runtime -static-libstdc++ -static-libgcc "$<$<BOOL:${MINGW}>:-static>")

# Gives options in GCC's spelling to the compilers that understand it.
function(cublas_lazy_gnu_options result)
  set(${result} "$<$<NOT:$<BOOL:${MSVC}>>:${ARGN}>" PARENT_SCOPE)
endfunction()

# For code that runs once in a process, and is carried by every program that links us.
cublas_lazy_gnu_options(cublas_lazy_small_code "$<$<CONFIG:Release,RelWithDebInfo>:-Os>")

# Adds SOURCES to a target as one file that includes them, so that the headers and templates that
# they share are compiled once. OPTIONS are for them alone, in GCC's spelling. CMake's own unity
# files name absolute paths, which would keep clones from sharing a compiler cache.
function(cublas_lazy_add_unit target name)
  cmake_parse_arguments(PARSE_ARGV 2 given "" "" "SOURCES;OPTIONS")
  set(sources ${given_SOURCES})
  if(CUBLAS_LAZY_UNITY)
    file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
    list(TRANSFORM sources REPLACE ".+" "#include \"${folder}/\\0\"\n" OUTPUT_VARIABLE lines)
    list(JOIN lines "" text)
    set(sources "${CMAKE_CURRENT_BINARY_DIR}/${name}_unit.cpp")
    file(CONFIGURE OUTPUT "${sources}" CONTENT "${text}")
  endif()
  target_sources(${target} PRIVATE ${sources})
  if(given_OPTIONS AND NOT MSVC)
    set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "${given_OPTIONS}")
  endif()
endfunction()

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
if(NOT WIN32)
  set(cublas_lazy_system_libraries ${CMAKE_DL_LIBS} -lpthread m)
endif()

# Adds a header-only dependency. Its CMake package is not used: Debian's ties it to one architecture.
function(cublas_lazy_use_headers target header debian_package)
  string(MAKE_C_IDENTIFIER "CUBLAS_LAZY_FOLDER_OF_${header}" variable)
  find_path(${variable} ${header} CMAKE_FIND_ROOT_PATH_BOTH)
  mark_as_advanced(${variable})
  if(NOT ${variable})
    message(FATAL_ERROR "cublas_lazy needs <${header}>. Install ${debian_package}, add its prefix "
                        "to CMAKE_PREFIX_PATH, or run tools/quickstart.")
  endif()
  set(folder "${${variable}}")
  if(CMAKE_CROSSCOMPILING)
    # That folder can also hold the build machine's C library, so only the one package is shown.
    get_filename_component(package "${header}" DIRECTORY)
    set(folder "${PROJECT_BINARY_DIR}/dependencies")
    file(COPY "${${variable}}/${package}/" DESTINATION "${folder}/${package}")
  endif()
  target_include_directories(${target} SYSTEM PRIVATE "${folder}")
endfunction()
