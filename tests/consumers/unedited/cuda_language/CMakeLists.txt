# Kernels in a shared and in a static library, with the runtime named and with the language's own.
cmake_minimum_required(VERSION 3.18)
project(cuda_language LANGUAGES C CXX CUDA)
find_package(CUDAToolkit REQUIRED)

add_library(solver SHARED "${KERNELS}")
target_link_libraries(solver PUBLIC CUDA::cudart CUDA::cublas)
add_executable(app "${EXAMPLE}")
target_link_libraries(app PRIVATE solver)

add_library(separable STATIC "${KERNELS}")
set_target_properties(separable PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_RUNTIME_LIBRARY Shared)
add_executable(app_separable "${EXAMPLE}")
target_link_libraries(app_separable PRIVATE CUDA::cublas separable)
set_target_properties(app_separable PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS ON)

install(TARGETS solver separable EXPORT targets)
install(EXPORT targets DESTINATION cmake)
