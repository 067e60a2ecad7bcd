# The project's own Python tools, and what must not compile.

find_package(Python3 3.10 COMPONENTS Interpreter)
foreach(subject differences layers skips)
  if(Python3_FOUND)
    add_test_run(tools.${subject} "PYTHONPATH=${PROJECT_SOURCE_DIR}/tools"
                 Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/${subject}_test.py")
  else()
    add_skipped_test(tools.${subject} "it needs Python 3.10")
  endif()
endforeach()

# Built with a type that failure<T> knows, so that nothing else can be what stops the compiler.
add_library(failure_of_type OBJECT failure_of_type.cpp)
target_link_libraries(failure_of_type PRIVATE cublas_lazy_core)
target_compile_definitions(failure_of_type PRIVATE RESULT=float)
list(TRANSFORM cuda_include PREPEND -isystem OUTPUT_VARIABLE cuda_flags)
foreach(type cudaMemcpyKind unsigned bool cudaStream_t)
  add_test(NAME tools.failure_of_${type}
           COMMAND "${CMAKE_CXX_COMPILER}" -std=c++17 -fsyntax-only -DRESULT=${type} "-I${PROJECT_SOURCE_DIR}"
                   ${cuda_flags} "${CMAKE_CURRENT_SOURCE_DIR}/failure_of_type.cpp")
  set_tests_properties(tools.failure_of_${type} PROPERTIES PASS_REGULAR_EXPRESSION "failure<T> must be told")
endforeach()
