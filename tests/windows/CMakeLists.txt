# What is particular to Windows. Paths in these tests are those that Wine shows.

add_program(status_string_lazy status_string.c cublas_lazy::cublas_lazy)
add_program(status_string_direct status_string.c fake_cublas_11.8)
target_include_directories(status_string_direct SYSTEM PRIVATE ${cuda_include})
add_program(unmodified ../programs/unmodified.c "fake_cublas_13.0;fake_cublasLt_13.0;fake_cudart_13.0")
target_include_directories(unmodified SYSTEM PRIVATE ${cuda_include})
target_compile_definitions(unmodified PRIVATE WITH_LT)
add_program(compiler_tool compiler_tool.c "")
add_program(print_arguments print_arguments.c "")
target_link_options(print_arguments PRIVATE -municode)

# For python_test.py.
foreach(name needs_cublas opens_cublas)
  add_library(${name} SHARED extension.c)
  set_target_properties(${name} PROPERTIES PREFIX "")
endforeach()
target_link_libraries(needs_cublas PRIVATE fake_cublas_13.0 fake_cudart_13.0)
target_compile_definitions(opens_cublas PRIVATE OPENS)

# So that the warnings and clang-tidy see it.
add_library(msvc_start OBJECT msvc/start.c)

add_test_program(windows_tests LIBRARIES test_support SOURCES
                 commands_test.cpp finding_test.cpp loading_test.cpp real_dlls_test.cpp running_test.cpp
                 ../scenarios/plugin_test.cpp ../scenarios/modules_test.cpp)
add_test_group(windows windows_tests)

list(JOIN cuda_include ":" include_list)
foreach(way plain_c own_exceptions shared_exports find_package autolink)
  add_test(NAME consumers.${way} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/consumers.sh" ${way})
  set_tests_properties(consumers.${way} PROPERTIES SKIP_RETURN_CODE ${skip_status} TIMEOUT 600 ENVIRONMENT
      "SOURCE=${PROJECT_SOURCE_DIR};BUILD=${PROJECT_BINARY_DIR};CUDA_INCLUDE=${include_list};CUDA_MAJOR=${cuda_major};CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER};OBJDUMP=${CMAKE_OBJDUMP}")
endforeach()
