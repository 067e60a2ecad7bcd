if(WIN32)
  include_directories(SYSTEM windows/posix_names)
  add_link_options(-static)
endif()
if(CMAKE_CROSSCOMPILING_EMULATOR STREQUAL wine)
  set(CMAKE_CROSSCOMPILING_EMULATOR "${CMAKE_CURRENT_SOURCE_DIR}/windows/wine.sh")
endif()

if(CMAKE_CROSSCOMPILING)
  set(CUBLAS_LAZY_GOOGLETEST /usr/src/googletest CACHE PATH "GoogleTest's source, for a cross build")
  set(INSTALL_GTEST OFF)
  add_subdirectory("${CUBLAS_LAZY_GOOGLETEST}" googletest EXCLUDE_FROM_ALL)
  foreach(part gtest gmock)
    target_compile_options(${part} PRIVATE -w -O0)
  endforeach()
else()
  find_package(GTest REQUIRED CONFIG)
endif()
include(GoogleTest)

set(CUBLAS_LAZY_TEST_KITS "" CACHE PATH "The folder that tools/fetch-kit puts NVIDIA's releases in")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
include(TestPrograms.cmake)

# The loader and the tests keep their options, so that a compiler cache shares them between builds.
option(CUBLAS_LAZY_TEST_OPTIMISED "Optimise the library's core, which then takes twice as long to compile" ON)
if(NOT CUBLAS_LAZY_TEST_OPTIMISED)
  target_compile_options(cublas_lazy_core PRIVATE -O0)
endif()

add_subdirectory(fakes)
add_subdirectory(programs)
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(kernels)
endif()

if(cuda_major EQUAL 11)
  set(own_kit 11.8)
elseif(cuda_major EQUAL 12)
  set(own_kit 12.4)
else()
  set(own_kit 13.0)
endif()

add_subdirectory(support)

# Ordinary linking to a real kit, for comparison.
foreach(kit 11.8 13.0)
  set(wheels "${CUBLAS_LAZY_TEST_KITS}/${kit}/nvidia")
  if(EXISTS "${wheels}")
    file(GLOB kit_libraries "${wheels}/*/lib/libcublas.so.*" "${wheels}/*/lib/libcudart.so.*")
    file(GLOB kit_include LIST_DIRECTORIES true "${wheels}/*/include")
    add_library(direct_${kit} INTERFACE)
    target_link_libraries(direct_${kit} INTERFACE ${kit_libraries})
    target_include_directories(direct_${kit} SYSTEM INTERFACE ${kit_include})
  endif()
endforeach()

add_test_program(planner_tests LIBRARIES cublas_lazy_internals test_support SOURCES
                 unit/embedded_kernels_test.cpp unit/gemm_correction_test.cpp unit/gemm_plan_test.cpp
                 unit/driver_table_test.cpp ../tools/tuner/trial.cpp)
add_test_group(unit planner_tests)

add_subdirectory(bridge)

add_subdirectory(api)

if(WIN32)
  add_subdirectory(windows)
  return()
endif()

add_library(properties OBJECT fuzz/properties.cpp support/sample_dll.cpp)
target_link_libraries(properties PRIVATE cublas_lazy_loader)

add_test_program(unit_tests LIBRARIES test_support properties SOURCES
                 unit/discovery_test.cpp unit/dll_test.cpp unit/gnu_builtins_test.cpp
                 unit/readers_test.cpp unit/selection_test.cpp
                 unit/settings_test.cpp unit/verify_test.cpp)
add_test_group(unit unit_tests)

add_test_program(scenario_tests LIBRARIES test_support SOURCES
                 scenarios/binding_test.cpp scenarios/bridge_test.cpp scenarios/command_test.cpp
                 scenarios/driver_test.cpp scenarios/finding_test.cpp scenarios/kernels_test.cpp
                 scenarios/builtin_test.cpp scenarios/pairing_test.cpp scenarios/plugin_test.cpp
                 scenarios/choosing_test.cpp scenarios/modules_test.cpp
                 scenarios/settings_test.cpp kits/arm_kit_test.cpp)
# The library runs in the programs that these tests start.
target_compile_options(scenario_tests PRIVATE -fno-sanitize=undefined)
add_test_group(fakes scenario_tests)

add_test_program(race_tests LIBRARIES test_support SOURCES scenarios/concurrency_test.cpp)
add_test_group(races race_tests)

# The rest needs the build machine's own NVIDIA libraries and tools.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

# The sanitizers' own locks do not survive a fork beside threads.
if(NOT CUBLAS_LAZY_SANITIZE)
  add_test_program(crowd_tests LIBRARIES test_support SOURCES scenarios/crowd_test.cpp)
  add_test_group(races crowd_tests)
endif()

add_subdirectory(commands)
add_subdirectory(tools)

add_subdirectory(gpu)
add_subdirectory(emulator)
add_subdirectory(lt)

if(CUBLAS_LAZY_TEST_ROUTINES)
  add_subdirectory(routines)
  add_subdirectory(differential)
  add_subdirectory(agreement)
  if(NOT CUBLAS_LAZY_SANITIZE)
    add_subdirectory(netlib)
  endif()
endif()

if(NOT CUBLAS_LAZY_SANITIZE)
  add_test_program(kit_tests LIBRARIES test_support SOURCES kits/real_kits_test.cpp kits/services_test.cpp)
  add_test_group(kits kit_tests)

  add_test_program(file_system_tests LIBRARIES test_support SOURCES scenarios/file_system_test.cpp)
  add_test_group(fakes file_system_tests)

  add_subdirectory(run)
  add_subdirectory(benchmarks)
  add_subdirectory(consumers)
endif()

add_executable(write_sample_dll fuzz/write_sample_dll.cpp support/sample_dll.cpp)
target_include_directories(write_sample_dll PRIVATE "${PROJECT_SOURCE_DIR}")
foreach(input dlls files reports settings)
  # Compiled in every build, so that the warnings and clang-tidy see it.
  add_library(fuzz_${input}_target OBJECT fuzz/${input}.cpp)
  target_link_libraries(fuzz_${input}_target PRIVATE cublas_lazy_loader)
  if(CUBLAS_LAZY_SANITIZE MATCHES fuzzer)
    add_executable(fuzz_${input})
    target_link_libraries(fuzz_${input} PRIVATE fuzz_${input}_target properties
                          $<IF:$<STREQUAL:${input},reports>,cublas_lazy_cli,cublas_lazy_loader>)
    target_link_options(fuzz_${input} PRIVATE -fsanitize=fuzzer)
  endif()
endforeach()
