# An ordinary CUDA project. Nothing in it knows of cublas_lazy.
cmake_minimum_required(VERSION 3.17)
project(unedited LANGUAGES C)

find_package(CUDAToolkit REQUIRED)
add_executable(sgemm ../sgemm.c)
target_link_libraries(sgemm PRIVATE CUDA::cublas CUDA::cudart)
