# No CUDA language, and each way of naming the libraries.
cmake_minimum_required(VERSION 3.17)
project(toolkit LANGUAGES C)
find_package(CUDAToolkit REQUIRED)

add_executable(app "${EXAMPLE}")
target_link_libraries(app PRIVATE CUDA::cublas CUDA::cublasLt CUDA::cudart)

add_executable(app_static "${EXAMPLE}")
target_link_libraries(app_static PRIVATE CUDA::cublas_static CUDA::cudart_static)

find_library(RUNTIME cudart HINTS "${CUDAToolkit_LIBRARY_DIR}")
add_library(by_hand INTERFACE)
target_link_libraries(by_hand INTERFACE CUDA::toolkit "${RUNTIME}")
add_executable(app_by_hand "${EXAMPLE}")
target_link_libraries(app_by_hand cublas by_hand)
