# The bridge between this build's headers and each other release.

add_custom_target(bridge_tests)

function(add_bridge_program name)
  add_test_program(${name} ${ARGN})
  target_compile_options(${name} PRIVATE -Wno-deprecated-declarations)
  add_dependencies(bridge_tests ${name})
  add_dependencies(${name} fakes)
endfunction()

add_bridge_program(fallback_logic_tests LIBRARIES cublas_lazy_internals SOURCES splitting_test.cpp tables_test.cpp)
add_tier(bridge fallback_logic_tests)

add_bridge_program(adapter_tests LIBRARIES cublas_lazy_internals SOURCES signatures_test.cpp structs_test.cpp)
add_bridge_program(real_cublas_tests LIBRARIES cublas_lazy::cublas_lazy SOURCES real_cublas_test.cpp)

# A choice is made once in a process, so each release gets a run of its own.
function(add_run_on name program folder needed)
  if(EXISTS "${needed}")
    add_test(NAME ${name} COMMAND ${program})
  else()
    add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" -E echo "skipped: ${needed} is not fetched")
  endif()
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "^skipped: " ENVIRONMENT
      "CUBLAS_LAZY_PATH=${folder};LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/fakes/driver;FAKE_GPUS=7.5")
endfunction()

foreach(kit 10.2 11.8 12.4 12.9 13.0 13.5)
  add_run_on(bridge.runtime_${kit} adapter_tests "${PROJECT_BINARY_DIR}/fakes/typed_${kit}" "${CUBLAS_LAZY_TEST_KITS}/${kit}")
endforeach()
foreach(kit 10.1 10.2 11.2 11.8 12.4 12.9 13.0 13.5)
  add_run_on(kits.cublas_${kit} real_cublas_tests "${CUBLAS_LAZY_TEST_KITS}/${kit}" "${CUBLAS_LAZY_TEST_KITS}/${kit}")
endforeach()

find_package(Python3 3.10 COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME bridge.differences COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/differences_test.py")
  set_tests_properties(bridge.differences PROPERTIES ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/tools")
else()
  add_test(NAME bridge.differences COMMAND "${CMAKE_COMMAND}" -E echo "skipped: it needs Python 3.10")
  set_tests_properties(bridge.differences PROPERTIES SKIP_REGULAR_EXPRESSION "^skipped: ")
endif()
