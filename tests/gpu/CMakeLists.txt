# Names the library of the same release as this build's headers, for a test to compare with.
function(define_own_library target macro name)
  list(TRANSFORM cuda_include APPEND "/../lib/${name}.so.${cuda_major}*" OUTPUT_VARIABLE patterns)
  file(GLOB found ${patterns})
  list(APPEND found "no ${name} lies beside the headers")
  list(GET found 0 path)
  target_compile_definitions(${target} PRIVATE ${macro}="${path}")
endfunction()

add_library(beside_cublas STATIC real_cublas.cpp)
target_link_libraries(beside_cublas PUBLIC cublas_lazy_internals)
define_own_library(beside_cublas CUBLAS_LAZY_OWN_CUBLAS libcublas)

add_test_program(builtin_tests LIBRARIES beside_cublas bench_encoding SEPARATE random_gemm.cpp SOURCES
                 builtin_emulation_test.cpp builtin_gemm_test.cpp builtin_scratch_test.cpp builtin_test.cpp
                 builtin_triangle_test.cpp builtin_workspace_test.cpp driver_table_test.cpp few_columns_test.cpp)
# The reference is the work here.
set_source_files_properties(random_gemm.cpp PROPERTIES COMPILE_OPTIONS -O2)

# The emulator runs that program in sanitizer builds too.
if(CUBLAS_LAZY_SANITIZE)
  return()
endif()

add_test_run(cpu.few_columns CUBLAS_LAZY_BACKEND=cpu builtin_tests --gtest_filter=*FewColumns*)

function(add_gpu_run name environment)
  add_test_run(gpu.${name} "${environment}" ${ARGN})
  set_tests_properties(gpu.${name} PROPERTIES RESOURCE_LOCK gpu)
endfunction()

add_test_program(gpu_tests LIBRARIES test_support SOURCES gpu_test.cpp kernels_test.cpp)
add_test_group(gpu gpu_tests RESOURCE_LOCK gpu)

add_test_program(fallback_tests LIBRARIES cublas_lazy_internals SOURCES fallbacks_test.cpp wide_test.cpp)
add_test_group(gpu fallback_tests RESOURCE_LOCK gpu)

add_test_program(runtime_bridge_tests LIBRARIES cublas_lazy::cublas_lazy SOURCES runtime_bridge_test.cpp)
define_own_library(runtime_bridge_tests CUBLAS_LAZY_OWN_RUNTIME libcudart)
target_compile_options(runtime_bridge_tests PRIVATE -Wno-deprecated-declarations)
foreach(kit 10.1 10.2 11.2 11.8 12.4 12.9 13.0 13.5)
  add_gpu_run(runtime_${kit} "CUBLAS_LAZY_BACKEND=vendor;CUBLAS_LAZY_PATH=${CUBLAS_LAZY_TEST_KITS}/${kit};TEST_KIT=${kit}"
              runtime_bridge_tests)
endforeach()
add_gpu_run(runtime_builtin CUBLAS_LAZY_BACKEND=builtin runtime_bridge_tests)

foreach(tier portable volta turing tensor hopper)
  foreach(program builtin_tests api_tests)
    add_gpu_run(${tier}.${program} "CUBLAS_LAZY_BACKEND=builtin;CUBLAS_LAZY_TIER=${tier}" ${program})
  endforeach()
endforeach()

find_program(CUBLAS_LAZY_PYTHON python3)
mark_as_advanced(CUBLAS_LAZY_PYTHON)
add_gpu_run(ctranslate2 "" "${CUBLAS_LAZY_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/ctranslate2_under_run.py"
            $<TARGET_FILE:cublas-lazy> run)
add_gpu_run(cusolver "" "${CUBLAS_LAZY_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/cusolver_under_run.py"
            $<TARGET_FILE:cublas-lazy> ${cuda_major})

# Unmodified programs on the builtin backend.
set(programs "${CMAKE_CURRENT_SOURCE_DIR}/programs")
add_gpu_run(llama_cpp PYTHONDONTWRITEBYTECODE=1 "${CUBLAS_LAZY_PYTHON}" "${programs}/llama_cpp.py" $<TARGET_FILE:cublas-lazy>)
foreach(framework torch cupy jax)
  add_gpu_run(${framework}_under_run PYTHONDONTWRITEBYTECODE=1 "${CUBLAS_LAZY_PYTHON}" "${programs}/frameworks.py"
              ${framework} $<TARGET_FILE:cublas-lazy>)
endforeach()
