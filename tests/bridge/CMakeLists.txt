# The bridge between this build's headers and each other release.

add_custom_target(bridge_tests)

function(add_bridge_program name)
  add_test_program(${name} ${ARGN})
  target_compile_options(${name} PRIVATE -Wno-deprecated-declarations)
  add_dependencies(bridge_tests ${name})
  add_dependencies(${name} fakes)
endfunction()

add_bridge_program(fallback_logic_tests LIBRARIES cublas_lazy_internals SOURCES splitting_test.cpp tables_test.cpp)
add_test_group(bridge fallback_logic_tests)

add_bridge_program(adapter_tests LIBRARIES cublas_lazy_internals SOURCES signatures_test.cpp structs_test.cpp)
add_bridge_program(real_cublas_tests LIBRARIES cublas_lazy::cublas_lazy SOURCES real_cublas_test.cpp)

# A choice is made once in a process, so each release gets a run of its own.
function(add_run_on name program folder needed)
  set(loader_path LD_LIBRARY_PATH=)
  if(WIN32)
    set(loader_path WINEPATH=Z:)
  endif()
  if(EXISTS "${needed}")
    add_test_run(${name} "CUBLAS_LAZY_PATH=${folder};${loader_path}${PROJECT_BINARY_DIR}/fakes/driver;FAKE_GPUS=7.5"
                 ${program})
  else()
    add_skipped_test(${name} "${needed} is not fetched")
  endif()
endfunction()

foreach(kit 10.2 11.8 12.4 12.9 13.0 13.5)
  add_run_on(bridge.runtime_${kit} adapter_tests "${PROJECT_BINARY_DIR}/fakes/typed_${kit}" "${CUBLAS_LAZY_TEST_KITS}/${kit}")
endforeach()
if(WIN32)
  set(real_kits windows-11.8 windows-12.4 windows-13.0)
elseif(CMAKE_CROSSCOMPILING)
  set(real_kits ${CMAKE_SYSTEM_PROCESSOR}-13.0)
else()
  set(real_kits 10.1 10.2 11.2 11.8 12.4 12.9 13.0 13.5)
endif()
foreach(kit IN LISTS real_kits)
  add_run_on(kits.cublas_${kit} real_cublas_tests "${CUBLAS_LAZY_TEST_KITS}/${kit}" "${CUBLAS_LAZY_TEST_KITS}/${kit}")
endforeach()
