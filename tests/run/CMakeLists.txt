# Unmodified programs on installs that are made up of fakes. Each test links programs of its own.

find_package(Python3 3.10 COMPONENTS Interpreter)
find_program(PATCHELF patchelf)
# So that the warnings and clang-tidy see them.
add_library(sources_of_run_tests OBJECT ../programs/asks.c ../programs/bystander.c)
foreach(subject auditor cases properties python)
  if(Python3_FOUND AND PATCHELF)
    add_test_run(run.${subject} "BUILD=${PROJECT_BINARY_DIR};MAJOR=${cuda_major};CC=${CMAKE_C_COMPILER};KITS=${CUBLAS_LAZY_TEST_KITS}"
                 Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/${subject}_test.py")
  else()
    add_skipped_test(run.${subject} "it needs Python 3.10 and patchelf")
  endif()
endforeach()
