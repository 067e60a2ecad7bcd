# Each test builds a small project against a fresh install, as a user would.

set(prefix "${CMAKE_CURRENT_BINARY_DIR}/installed")
add_test(NAME consumers.install COMMAND "${CMAKE_COMMAND}" --install "${PROJECT_BINARY_DIR}" --prefix "${prefix}")
set_tests_properties(consumers.install PROPERTIES FIXTURES_SETUP installed)

list(JOIN cuda_include ":" include_list)
set(environment "SOURCE=${PROJECT_SOURCE_DIR}" "PREFIX=${prefix}" "LIBDIR=${prefix}/${CMAKE_INSTALL_LIBDIR}"
    "FAKES=${PROJECT_BINARY_DIR}/fakes" "KITS=${CUBLAS_LAZY_TEST_KITS}" "CUDA_INCLUDE=${include_list}"
    "CUDA_MAJOR=${cuda_major}" "BUILD_TYPE=$<CONFIG>" "CC=${CMAKE_C_COMPILER}" "CXX=${CMAKE_CXX_COMPILER}")

foreach(way plain_c one_flag size plugin own_spdlog leftover_cudart shared_exports every_entry_point pkg_config
        find_package other_major compat compat_on_11_2 add_subdirectory fetch_content)
  add_test(NAME consumers.${way} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check.sh" ${way})
  set_tests_properties(consumers.${way} PROPERTIES FIXTURES_REQUIRED installed SKIP_RETURN_CODE ${skip_status}
                       ENVIRONMENT "${environment}" TIMEOUT 600)
endforeach()

# They have the nvcc of one release.
if(cuda_include MATCHES "/13\\.0/nvidia/")
  foreach(way cuda_language toolkit find_cuda makefile meson nvcc json fortran other_major)
    add_test(NAME relink.${way} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/relink.sh" ${way})
    set_tests_properties(relink.${way} PROPERTIES FIXTURES_REQUIRED installed SKIP_RETURN_CODE ${skip_status}
                         ENVIRONMENT "${environment}" TIMEOUT 600)
  endforeach()
endif()

foreach(host octave python)
  add_test(NAME plugins.${host} COMMAND "${PROJECT_SOURCE_DIR}/tests/plugins/hosts.sh" ${host})
  set_tests_properties(plugins.${host} PROPERTIES FIXTURES_REQUIRED installed SKIP_RETURN_CODE ${skip_status}
                       ENVIRONMENT "${environment}" TIMEOUT 600)
endforeach()

# Also built here, so that the compiler's warnings and clang-tidy see it.
add_library(own_spdlog OBJECT own_spdlog/main.cpp own_spdlog/bad_call.c)
target_compile_definitions(own_spdlog PRIVATE FMT_HEADER_ONLY)
target_compile_options(own_spdlog PRIVATE -O0)
target_link_libraries(own_spdlog PRIVATE cublas_lazy::cublas_lazy)
add_library(newer_source OBJECT newer_source.c)
target_compile_options(newer_source PRIVATE -include cublas_lazy/compat.h)
target_link_libraries(newer_source PRIVATE cublas_lazy::cublas_lazy)
