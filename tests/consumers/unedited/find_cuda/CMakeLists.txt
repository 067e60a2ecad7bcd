# The module that CMake 3.10 deprecated.
cmake_minimum_required(VERSION 3.10)
project(find_cuda)
find_package(CUDA REQUIRED)

cuda_add_executable(app "${EXAMPLE}" "${KERNELS}")
cuda_add_cublas_to_target(app)

add_executable(app_by_variables "${EXAMPLE}")
target_include_directories(app_by_variables PRIVATE ${CUDA_INCLUDE_DIRS})
target_link_libraries(app_by_variables ${CUDA_CUBLAS_LIBRARIES} ${CUDA_LIBRARIES})
