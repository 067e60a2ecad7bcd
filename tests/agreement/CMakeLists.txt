# Every routine on random operands: beside another cuBLAS, and against bounds on its residual.
add_test_program(agreement_tests LIBRARIES routines SOURCES agreement_test.cpp residual_test.cpp)
# Making and comparing the operands is the work here.
add_library(trials STATIC)
cublas_lazy_add_unit(trials trials SOURCES dense.cpp random_case.cpp random_operands.cpp trial.cpp
                     OPTIONS -O2)
target_link_libraries(trials PUBLIC routines)
target_link_libraries(agreement_tests PRIVATE trials)
define_own_library(agreement_tests CUBLAS_LAZY_OWN_CUBLAS libcublas)
add_dependencies(agreement_tests cublas_lazy_shared)

set(side 130)
if(CUBLAS_LAZY_SANITIZE)
  set(side 70)
endif()
add_test_run(agreement.cpu "CUBLAS_LAZY_BACKEND=cpu;AGREEMENT_SIDE=${side}" agreement_tests --gtest_filter=*Residual*)

if(TARGET emulated_driver)
  set(emulated "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/fakes/emulator" CUBLAS_LAZY_BACKEND=builtin
      "AGREEMENT_REFERENCE=$<TARGET_FILE:cublas_lazy_shared>")
  set(sample AGREEMENT_SIDE=90 AGREEMENT_CASES=4)
  if(CUBLAS_LAZY_SANITIZE)
    set(sample AGREEMENT_SIDE=70 AGREEMENT_CASES=2)
  endif()
  add_test_run(agreement.emulated "${emulated};${sample}" agreement_tests)
  set_tests_properties(agreement.emulated PROPERTIES COST 100 TIMEOUT 900)
endif()

if(NOT CUBLAS_LAZY_SANITIZE)
  foreach(tier portable tensor hopper)
    add_gpu_run(${tier}.agreement "CUBLAS_LAZY_BACKEND=builtin;CUBLAS_LAZY_TIER=${tier}" agreement_tests)
  endforeach()
  string(JOIN , disabled cublasSgemm_v2 cublasDdot_v2 cublasZtrsm_v2 cublasDtrsv_v2 cublasSgetrfBatched
         cublasDtrsm cublasXtDsyrk)
  add_gpu_run(vendor_handles "CUBLAS_LAZY_BACKEND=vendor,builtin;CUBLAS_LAZY_DISABLE=${disabled}" agreement_tests
              --gtest_filter=Disabled/*)
endif()
