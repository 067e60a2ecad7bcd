# How test programs are built, and how they are registered with CTest.

# SEPARATE sources stay out of the unit.
function(add_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "SOURCES;SEPARATE;LIBRARIES")
  add_executable(${name} ${given_SEPARATE})
  cublas_lazy_add_unit(${name} ${name} SOURCES ${given_SOURCES})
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
