add_executable(cublas-lazy compiler_tools.cpp doctor.cpp gemm.cpp gemm_run.cpp main.cpp)
target_link_libraries(cublas-lazy PRIVATE cublas_lazy_internals)
cublas_lazy_use_headers(cublas-lazy CLI/CLI.hpp libcli11-dev)
cublas_lazy_use_headers(cublas-lazy nlohmann/json.hpp nlohmann-json3-dev)
if(NOT CUBLAS_LAZY_SANITIZE)
  # One binary for every node, like the programs that it diagnoses.
  target_link_options(cublas-lazy PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
endif()
