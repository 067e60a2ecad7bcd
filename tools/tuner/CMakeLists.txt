if(TARGET gemm_bench)
  add_executable(gemm_tuner fit.cpp main.cpp)
  target_link_libraries(gemm_tuner PRIVATE gemm_bench)
endif()
