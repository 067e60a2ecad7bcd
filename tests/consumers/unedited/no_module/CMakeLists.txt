# It knows where the toolkit is.
cmake_minimum_required(VERSION 3.10)
project(no_module C)
include_directories(${HEADERS})
add_executable(app "${EXAMPLE}")
target_link_libraries(app -lcublas -lcudart)
