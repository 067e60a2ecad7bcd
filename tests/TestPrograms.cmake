# How test programs are built, and how they are registered with CTest.

# Sets `result` to one file that includes the sources. Instantiating GoogleTest's templates is most
# of a test's compile time, and so happens once. CMake's own unity files name absolute paths, which
# would keep clones from sharing a compiler cache.
function(unite_sources result name)
  set(${result} ${ARGN} PARENT_SCOPE)
  if(CUBLAS_LAZY_TEST_UNITY)
    file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
    list(TRANSFORM ARGN REPLACE ".+" "#include \"${folder}/\\0\"\n" OUTPUT_VARIABLE lines)
    list(JOIN lines "" text)
    file(CONFIGURE OUTPUT ${name}_unity.cpp CONTENT "${text}")
    set(${result} "${CMAKE_CURRENT_BINARY_DIR}/${name}_unity.cpp" PARENT_SCOPE)
  endif()
endfunction()

# SEPARATE sources stay out of the united file.
function(add_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "SOURCES;SEPARATE;LIBRARIES")
  unite_sources(sources ${name} ${given_SOURCES})
  add_executable(${name} ${sources} ${given_SEPARATE})
  target_link_libraries(${name} PRIVATE ${given_LIBRARIES} test_main)
  cublas_lazy_use_headers(${name} nlohmann/json.hpp nlohmann-json3-dev)
  # Optimising test code takes longer than running it.
  target_compile_options(${name} PRIVATE -O0)
endfunction()

# A test is skipped only by exiting with this. Judging by its output would hide a failure.
set(skip_status 77)

# Registers a program's tests as GROUP.Suite.Name. Further arguments are test properties.
function(add_test_group group program)
  gtest_discover_tests(${program} TEST_PREFIX "${group}." DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE ${skip_status}
                       SKIP_REGULAR_EXPRESSION "^replaces CMake's pattern and never matches$" ${ARGN})
endfunction()

# Registers one run of a command, with a list of variables.
function(add_test_run name environment)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE ${skip_status} ENVIRONMENT "${environment}")
endfunction()

function(add_skipped_test name reason)
  add_test_run(${name} "" sh -c "echo \"skipped: $0\" && exit ${skip_status}" "${reason}")
endfunction()
