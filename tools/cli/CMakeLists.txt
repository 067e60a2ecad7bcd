# What the tests also link.
add_library(cublas_lazy_cli STATIC common/system_${cublas_lazy_platform}.cpp)
if(WIN32)
  target_sources(cublas_lazy_cli PRIVATE common/spawn_windows.cpp)
endif()
cublas_lazy_add_unit(cublas_lazy_cli reports SOURCES
    fleet/cluster.cpp node/report_stream.cpp node/this_node.cpp node/saved_report.cpp
    program/binary.cpp program/dependencies.cpp program/library_search.cpp program/names_in_code.cpp
    program/needs.cpp program/outlook.cpp program/supply.cpp)
target_link_libraries(cublas_lazy_cli PUBLIC cublas_lazy_internals)
cublas_lazy_use_headers(cublas_lazy_cli nlohmann/json.hpp nlohmann-json3-dev)

add_executable(cublas-lazy gemm/gemm_run.cpp program/find_program.cpp run/run_${cublas_lazy_platform}.cpp)
cublas_lazy_add_unit(cublas-lazy run OPTIONS ${cublas_lazy_small_code} SOURCES
    run/answer_auditor.cpp run/print_settings.cpp run/run.cpp run/run_settings.cpp
    run/search_paths_${cublas_lazy_platform}.cpp)
cublas_lazy_add_unit(cublas-lazy commands OPTIONS ${cublas_lazy_small_code} SOURCES
    check/answer.cpp check/check.cpp common/terminal.cpp config/config.cpp config/toolkit_major.cpp
    doctor/compiler_tools.cpp doctor/doctor.cpp
    doctor/variables.cpp fleet/fleet.cpp gemm/gemm.cpp supply/own_library.cpp supply/probes.cpp supply/supplier.cpp
    warm/warm.cpp)
# Optimising CLI11 any further takes seconds, and gains microseconds.
cublas_lazy_add_unit(cublas-lazy main SOURCES main.cpp OPTIONS "$<IF:$<CONFIG:Release>,-O1,-O0>")
target_link_libraries(cublas-lazy PRIVATE cublas_lazy_cli)
add_dependencies(cublas-lazy cublas_lazy_stand_ins)
if(CUBLAS_LAZY_WHEEL)
  set_target_properties(cublas-lazy PROPERTIES INSTALL_RPATH "$ORIGIN/../${cublas_lazy_private_folder}")
endif()
file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_source_files_properties(program/find_program.cpp PROPERTIES
                            COMPILE_DEFINITIONS CUBLAS_LAZY_BIN_TO_LIB="${bin_to_lib}")
cublas_lazy_use_headers(cublas-lazy CLI/CLI.hpp libcli11-dev)
cublas_lazy_use_headers(cublas-lazy nlohmann/json.hpp nlohmann-json3-dev)
if(cublas_lazy_has_private_runtime)
  # One binary for every node, like the programs that it diagnoses.
  target_link_options(cublas-lazy PRIVATE ${cublas_lazy_static_runtime} LINKER:--gc-sections)
endif()
