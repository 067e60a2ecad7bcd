cmake_minimum_required(VERSION 3.21)
project(consumer C)

find_package(cublas_lazy REQUIRED)
add_executable(app "${EXAMPLE}")
target_link_libraries(app PRIVATE cublas_lazy::cublas_lazy)
add_custom_command(TARGET app POST_BUILD COMMAND_EXPAND_LISTS
                   COMMAND "${CMAKE_COMMAND}" -E copy $<TARGET_RUNTIME_DLLS:app> $<TARGET_FILE_DIR:app>)
