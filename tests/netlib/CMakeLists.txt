# Netlib's own testers of the BLAS, from Debian's libblas-test, on our backends.
set(bridge "${PROJECT_BINARY_DIR}/netlib")
add_library(fortran_bridge SHARED fortran_bridge.cpp)
target_link_libraries(fortran_bridge PRIVATE routines)
add_executable(has_gpu has_gpu.cpp)
target_link_libraries(has_gpu PRIVATE test_machine)
set_target_properties(fortran_bridge has_gpu PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${bridge}"
                      RUNTIME_OUTPUT_DIRECTORY "${bridge}")
set_target_properties(fortran_bridge PROPERTIES OUTPUT_NAME blas SOVERSION 3)

find_path(CUBLAS_LAZY_NETLIB xblat3d PATHS "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas"
          DOC "The folder of netlib's BLAS testers")
mark_as_advanced(CUBLAS_LAZY_NETLIB)
if(NOT CUBLAS_LAZY_NETLIB)
  add_skipped_test(netlib.everything "libblas-test is not installed")
  return()
endif()

set(emulated "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/fakes/emulator" CUBLAS_LAZY_BACKEND=builtin)
foreach(type s d c z)
  set(run "${CMAKE_CURRENT_SOURCE_DIR}/run.sh" "${CUBLAS_LAZY_NETLIB}" "${bridge}" ${type})
  # Netlib's own orders, and some that are halved.
  set(orders "0 1 2 3 5 9 40" "0 1 2 3 5 9 35 65")
  add_test_run(netlib.cpu.${type} CUBLAS_LAZY_BACKEND=cpu ${run} ${orders})
  if(TARGET emulated_driver)
    add_test_run(netlib.emulated.${type} "${emulated}" ${run} "0 1 5 34" "0 2 34" "1 -2")
  endif()
  foreach(tier portable tensor hopper)
    add_gpu_run(${tier}.netlib.${type} "CUBLAS_LAZY_BACKEND=builtin;CUBLAS_LAZY_TIER=${tier}" ${run} ${orders})
  endforeach()
endforeach()
