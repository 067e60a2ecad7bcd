if(TARGET gemm_bench)
  add_executable(gemm_tuner main.cpp trial.cpp)
  target_link_libraries(gemm_tuner PRIVATE gemm_bench)

  set(planner estimate.cpp geometry.cpp kernel_table.cpp)
  list(TRANSFORM planner PREPEND "${PROJECT_SOURCE_DIR}/src/backends/gpu/gemm/")
  add_library(gemm_model MODULE EXCLUDE_FROM_ALL model.cpp trial.cpp ${planner})
  target_include_directories(gemm_model PRIVATE "${PROJECT_SOURCE_DIR}")
endif()
