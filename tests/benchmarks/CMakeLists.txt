find_package(benchmark REQUIRED)

function(add_workload name library)
  add_library(workload_${name} MODULE workload.c)
  target_link_libraries(workload_${name} PRIVATE ${library})
  # Equal alignment keeps the luck of code placement out of a comparison of nanoseconds.
  target_compile_options(workload_${name} PRIVATE -falign-loops=64)
  set_target_properties(workload_${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endfunction()

function(add_idle name)
  add_executable(idle_${name} idle.c)
  target_link_libraries(idle_${name} PRIVATE ${ARGN})
endfunction()

function(add_starts name library)
  foreach(program first_result mixed_gemms)
    add_executable(${program}_${name} ${program}.c)
    target_link_libraries(${program}_${name} PRIVATE ${library})
  endforeach()
endfunction()

add_workload(lazy cublas_lazy::cublas_lazy)
target_compile_options(workload_lazy PRIVATE -include cublas_lazy/compat.h)
add_starts(lazy cublas_lazy::cublas_lazy)
add_idle(static cublas_lazy::cublas_lazy)
add_idle(shared cublas_lazy::shared)
add_idle(empty)
target_compile_definitions(idle_empty PRIVATE IDLE_WITHOUT_CUDA)

foreach(kit 11.8 13.0)
  if(TARGET direct_${kit})
    add_workload(${kit} direct_${kit})
  endif()
endforeach()
if(TARGET direct_13.0)
  add_idle(direct direct_13.0)
  add_starts(direct direct_13.0)
endif()

add_executable(digests digests.cpp)
target_link_libraries(digests PRIVATE test_support)

if(NOT CUBLAS_LAZY_TEST_ROUTINES)
  return()
endif()

add_executable(benchmarks benchmarks.cpp)
target_link_libraries(benchmarks PRIVATE test_support benchmark::benchmark)

add_executable(fleet_benchmark fleet_benchmark.cpp)
target_link_libraries(fleet_benchmark PRIVATE test_support benchmark::benchmark)
cublas_lazy_use_headers(fleet_benchmark nlohmann/json.hpp nlohmann-json3-dev)

add_executable(gemm_suite gemm_suite.cpp timed_library.cpp)
target_link_libraries(gemm_suite PRIVATE gemm_bench beside_cublas test_machine benchmark::benchmark)

add_executable(blas_suite blas_suite.cpp timed_operands.cpp)
target_link_libraries(blas_suite PRIVATE gemm_bench routines test_machine benchmark::benchmark)
define_own_library(blas_suite CUBLAS_LAZY_OWN_CUBLAS libcublas)
