# Lt on our backends, and the same tests on NVIDIA's.
add_test_program(lt_tests LIBRARIES cublas_lazy::cublas_lazy lt_problems ${CMAKE_DL_LIBS} SOURCES
                 algorithms_test.cpp descriptors_test.cpp library.cpp random_test.cpp
                 refusals_test.cpp special_values_test.cpp transform_test.cpp uploaded.cpp)
define_own_library(lt_tests CUBLAS_LAZY_OWN_LT libcublasLt)
# The reference is the work here.
add_library(lt_problems STATIC)
cublas_lazy_add_unit(lt_problems lt_problems SOURCES problem.cpp reference.cpp OPTIONS -O1)
target_link_libraries(lt_problems PUBLIC bench_encoding)
target_include_directories(lt_problems SYSTEM PRIVATE ${cuda_include})

set(sample LT_CASES=40 LT_SIDE=80)
if(CUBLAS_LAZY_SANITIZE)
  set(sample LT_CASES=12 LT_SIDE=50)
endif()
set(ours --gtest_filter=-Nvidia*)
add_test_run(lt.cpu "CUBLAS_LAZY_BACKEND=cpu;${sample}" lt_tests ${ours})
if(NOT CUBLAS_LAZY_SANITIZE)
  # Its descriptors need no GPU.
  add_test_run(lt.nvidia "CUBLAS_LAZY_BACKEND=cpu" lt_tests --gtest_filter=Nvidia/Descriptors.*)
  foreach(tier portable volta turing tensor hopper)
    add_gpu_run(${tier}.lt "CUBLAS_LAZY_BACKEND=builtin;CUBLAS_LAZY_TIER=${tier}" lt_tests
                --gtest_filter=-*Descriptors*)
  endforeach()
endif()
if(TARGET emulated_driver)
  foreach(tier portable turing tensor)
    set(emulated "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/fakes/emulator" CUBLAS_LAZY_BACKEND=builtin
        CUBLAS_LAZY_TIER=${tier})
    add_test_run(lt.emulated.${tier} "${emulated};${sample}" lt_tests ${ours}:*Descriptors*)
  endforeach()
endif()
