# runtime_test.cpp asks NVIDIA's headers for the per-thread twins, which holds for a whole file.
set(sources SOURCES blas_arguments_test.cpp gemm_case.cpp gemm_results_test.cpp logger_test.cpp
    ordering_test.cpp structured_test.cpp vector_routines_test.cpp xt_test.cpp
    SEPARATE runtime_test.cpp)
add_test_program(api_tests LIBRARIES cublas_lazy::cublas_lazy bench_encoding ${sources})
target_compile_options(api_tests PRIVATE -include cublas_lazy/compat.h)

function(add_cpu_run blas)
  add_test_run(cpu.${blas} "CUBLAS_LAZY_BACKEND=cpu;CUBLAS_LAZY_CPU_BLAS=${blas}" api_tests)
  # The warning that it was not found.
  set_tests_properties(cpu.${blas} PROPERTIES FAIL_REGULAR_EXPRESSION "CUBLAS_LAZY_CPU_BLAS: no ")
endfunction()

add_cpu_run(embedded)
if(CMAKE_CROSSCOMPILING)
  return()
endif()

foreach(blas openblas blis)
  find_library(CUBLAS_LAZY_TEST_${blas} NAMES ${blas} lib${blas}.so.0 lib${blas}.so.4)
  mark_as_advanced(CUBLAS_LAZY_TEST_${blas})
  if(CUBLAS_LAZY_TEST_${blas})
    add_cpu_run(${blas})
  else()
    add_skipped_test(cpu.${blas} "it is not installed")
  endif()
endforeach()

if(NOT CUBLAS_LAZY_SANITIZE)
  add_test_group(gpu api_tests RESOURCE_LOCK gpu)
  if(TARGET direct_13.0)
    add_test_program(api_tests_direct LIBRARIES direct_13.0 bench_encoding ${sources})
    add_test_group(gpu.direct api_tests_direct RESOURCE_LOCK gpu)
  endif()
endif()
