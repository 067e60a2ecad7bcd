add_executable(example_sgemm sgemm.c)
target_link_libraries(example_sgemm PRIVATE cublas_lazy::cublas_lazy)
