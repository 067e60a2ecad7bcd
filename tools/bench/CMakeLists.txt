# What the tuner shares with the tests and the benchmarks. None of it is installed.
add_library(bench_encoding STATIC encoding.cpp)
target_include_directories(bench_encoding PUBLIC "${PROJECT_SOURCE_DIR}")
target_include_directories(bench_encoding SYSTEM PRIVATE ${cuda_include})
# In every build, since each checked result passes through it.
target_compile_options(bench_encoding PRIVATE -O2)

if(NOT CMAKE_CROSSCOMPILING AND NOT CUBLAS_LAZY_SANITIZE)
  add_library(gemm_bench STATIC gemm_bench.cpp gemm_shapes.cpp stream_timer.cpp)
  target_link_libraries(gemm_bench PUBLIC bench_encoding cublas_lazy_internals)
endif()
