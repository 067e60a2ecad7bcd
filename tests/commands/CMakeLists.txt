# run, check and fleet.

# A program of this build's major that knows nothing of us, and has no run path of its own.
function(add_unmodified name source)
  add_program(${name} ${source} "${ARGN}")
  target_include_directories(${name} SYSTEM PRIVATE ${cuda_include})
  set_target_properties(${name} PROPERTIES SKIP_BUILD_RPATH ON)
  target_link_options(${name} PRIVATE LINKER:--as-needed)
endfunction()

set(own_libraries fake_cublas_${own_kit} fake_cublasLt_${own_kit} fake_cudart_${own_kit})
foreach(name unmodified unmodified_with_lt unmodified_with_rpath)
  add_unmodified(${name} ../programs/unmodified.c ${own_libraries})
endforeach()
target_compile_definitions(unmodified_with_lt PRIVATE WITH_LT)
target_link_options(unmodified_with_rpath PRIVATE
                    "LINKER:--disable-new-dtags,-rpath,${PROJECT_BINARY_DIR}/fakes/${own_kit}/lib64")
add_unmodified(unmodified_sgemm "${PROJECT_SOURCE_DIR}/examples/sgemm.c" ${own_libraries})
add_unmodified(loads_by_name ../programs/loads_by_name.c)
target_compile_definitions(loads_by_name PRIVATE CUBLAS_SONAME="libcublas.so.${cuda_major}")

add_library(fake_cudnn SHARED ../fakes/helper.c)
set_target_properties(fake_cudnn PROPERTIES OUTPUT_NAME cudnn SOVERSION 9)
add_library(uses_cudnn SHARED ../fakes/helper.c)
target_link_libraries(uses_cudnn PRIVATE fake_cudnn fake_cudart_${own_kit})
add_program(with_leftovers ../programs/legacy.c "cublas_lazy::cublas_lazy;uses_cudnn;fake_cudart_${own_kit}")
foreach(target uses_cudnn with_leftovers)
  target_link_options(${target} PRIVATE LINKER:--no-as-needed)
endforeach()

add_test_program(command_tests LIBRARIES test_support cublas_lazy_cli SOURCES ../support/sample_dll.cpp
                 check_test.cpp fleet_test.cpp report_stream_test.cpp run_test.cpp stand_ins_test.cpp)
target_compile_options(command_tests PRIVATE -fno-sanitize=undefined)
add_dependencies(command_tests cublas-lazy)
add_test_group(commands command_tests)

foreach(launcher mpirun pdsh srun)
  add_test(NAME cluster.${launcher} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/launchers.sh" ${launcher} "${PROJECT_BINARY_DIR}")
  set_tests_properties(cluster.${launcher} PROPERTIES SKIP_RETURN_CODE ${skip_status} TIMEOUT 200)
endforeach()
