cmake_minimum_required(VERSION 3.21)
project(consumer C)

add_subdirectory("${CUBLAS_LAZY_SOURCE}" cublas_lazy)

add_executable(app "${EXAMPLE}")
target_link_libraries(app PRIVATE cublas_lazy::cublas_lazy)
