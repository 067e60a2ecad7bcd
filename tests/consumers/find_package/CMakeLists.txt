cmake_minimum_required(VERSION 3.21)
project(consumer C)

find_package(cublas_lazy 0.1 REQUIRED)

add_executable(with_static "${EXAMPLE}")
target_link_libraries(with_static PRIVATE cublas_lazy::cublas_lazy)

add_executable(with_shared "${EXAMPLE}")
target_link_libraries(with_shared PRIVATE cublas_lazy::shared)

add_executable(with_blas "${EXAMPLE}")
target_link_libraries(with_blas PRIVATE cublas_lazy::blas "${OWN_RUNTIME}")
