# Programs that print what each call did, and tests that compare ours with NVIDIA's.

# The answers are those of cuBLAS 13.1. The programs catch its crashes, which sanitizers do not allow.
if(NOT cuda_include MATCHES "/13\\.0/nvidia/" OR CUBLAS_LAZY_SANITIZE)
  return()
endif()

function(add_transcript_program name)
  add_executable(${name})
  cublas_lazy_add_unit(${name} ${name} SOURCES observe.cpp ${ARGN})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_include_directories(${name} SYSTEM PRIVATE "${PROJECT_SOURCE_DIR}/src/core/graphics_types")
  # They pass values that no enum has.
  target_compile_options(${name} PRIVATE -O1 -Wno-deprecated-declarations -Wno-conversion)
  target_link_libraries(${name} PRIVATE cublas_lazy::cublas_lazy Threads::Threads ${CMAKE_DL_LIBS})
  add_dependencies(programs ${name})
endfunction()

add_transcript_program(cublas_transcript cublas_transcript.cpp edge_cases.cpp operands.cpp)
target_link_libraries(cublas_transcript PRIVATE routines)

if(TARGET transcribed_kernel)
  foreach(name runtime_transcript runtime_transcript_per_thread)
    add_transcript_program(${name} runtime_transcript.cpp script_arrays.cpp script_control.cpp
                           script_graph_nodes.cpp script_handles.cpp script_libraries.cpp script_memory.cpp
                           script_sharing.cpp)
    target_link_libraries(${name} PRIVATE transcribed_kernel)
  endforeach()
  target_compile_definitions(runtime_transcript_per_thread PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)
endif()

add_test_program(differential_tests LIBRARIES test_support SOURCES
                 differential_test.cpp known_differences.cpp transcript.cpp)
target_include_directories(differential_tests SYSTEM PRIVATE ${cuda_include})
add_test_run(differential.cpu "" differential_tests --gtest_filter=*Recorded*/0)
if(TARGET emulated_driver)
  add_test_run(differential.emulated "" differential_tests --gtest_filter=*Recorded*/1:Scripts.*)
endif()
add_test_run(gpu.differential "" differential_tests --gtest_filter=*Recorded*/2:BesideNvidia.*)
set_tests_properties(gpu.differential PROPERTIES RESOURCE_LOCK gpu)
