# cuBLAS's routines as data, for the differential tests, the agreement tests and the benchmarks.
add_library(routines STATIC routines.cpp)
cublas_lazy_add_unit(routines routines SOURCES elements.cpp library.cpp shapes.cpp OPTIONS -O2)
set_source_files_properties(routines.cpp PROPERTIES COMPILE_OPTIONS "-O0;-fno-sanitize=all")
target_include_directories(routines PUBLIC "${PROJECT_SOURCE_DIR}")
target_include_directories(routines SYSTEM PRIVATE "${PROJECT_SOURCE_DIR}/src/core/graphics_types")
target_compile_options(routines PRIVATE -Wno-deprecated-declarations)
target_link_libraries(routines PUBLIC cublas_lazy::cublas_lazy ${CMAKE_DL_LIBS})
