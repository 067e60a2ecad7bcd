# A libcuda that runs the source of all kernels but Hopper's on the CPU.

find_package(Boost QUIET CONFIG COMPONENTS context)
if(NOT Boost_FOUND)
  add_skipped_test(emulated.everything "Boost.Context is not installed")
  return()
endif()

# Ahead of the real folder on the include path, these lead the kernels to the host twin.
foreach(header approximate cp_async cvt lanes mma thread)
  file(CONFIGURE OUTPUT twin/src/backends/gpu/device/ptx/${header}.hpp
       CONTENT "#include \"tests/emulator/ptx/${header}.hpp\"\n")
endforeach()

add_library(emulated_driver SHARED grid.cpp ptx/cp_async.cpp ptx/cvt.cpp ptx/mma.cpp
            driver/copies.cpp driver/devices.cpp driver/graphs.cpp driver/memory.cpp driver/modules.cpp
            driver/queue.cpp driver/streams.cpp)
target_include_directories(emulated_driver PRIVATE "${PROJECT_SOURCE_DIR}")
target_include_directories(emulated_driver SYSTEM PRIVATE ${cuda_include})
target_compile_options(emulated_driver PRIVATE -O2)
# Most of the time goes here, and the one address that these take is checked anyway.
set_source_files_properties(ptx/cvt.cpp ptx/mma.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
target_link_libraries(emulated_driver PRIVATE Boost::context)
set(folder "${PROJECT_BINARY_DIR}/fakes/emulator")
set_target_properties(emulated_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY "${folder}")

# Sanitizers make a product several times as slow.
set(sample BUILTIN_ALONE=1 BUILTIN_CASES=12 BUILTIN_SIDE=140)
set(plans *BuiltinGemm*:*Tf32*)
if(CUBLAS_LAZY_SANITIZE)
  set(sample BUILTIN_ALONE=1 BUILTIN_CASES=2 BUILTIN_SIDE=70)
  # These types have the kernels of others.
  string(APPEND plans "-*EveryPlan*_alone:*EveryPlan*f16_to_f32")
  # ASan sees the access that a bad pointer leads to, and these checks are slow to compile.
  set(fewer_checks -fno-sanitize=null,object-size,pointer-overflow -fno-sanitize-address-use-after-scope)
endif()

foreach(tier portable tensor)
  add_library(emulated_${tier} OBJECT ${tier}_kernels.cpp)
  target_include_directories(emulated_${tier} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/twin" "${PROJECT_SOURCE_DIR}")
  # Device code counts in int, and reads its memory as whatever type suits an instruction.
  target_compile_options(emulated_${tier} PRIVATE -O1 -fno-strict-aliasing -Wno-conversion -Wno-unknown-pragmas
                         ${fewer_checks})
  target_link_libraries(emulated_driver PRIVATE emulated_${tier})

  set(environment "LD_LIBRARY_PATH=${folder}" CUBLAS_LAZY_BACKEND=builtin CUBLAS_LAZY_TIER=${tier})
  add_test_run(emulated.${tier}.api "${environment}" api_tests)
  add_test_run(emulated.${tier}.plans "${environment};${sample}" builtin_tests --gtest_filter=${plans})
  # Started first, as they take longest.
  set_tests_properties(emulated.${tier}.api emulated.${tier}.plans PROPERTIES COST 100 TIMEOUT 900)
endforeach()

# These tiers have kernels of their own only for f16 and int8.
foreach(tier volta turing)
  add_test_run(emulated.${tier}.plans "LD_LIBRARY_PATH=${folder};CUBLAS_LAZY_BACKEND=builtin;CUBLAS_LAZY_TIER=${tier};${sample}"
               builtin_tests --gtest_filter=*BuiltinGemm.*/f16:*BuiltinGemm.*/int8)
endforeach()

list(APPEND environment EMULATOR_MIB=1024)
add_test_run(emulated.f32_by_bf16 "${environment}" builtin_tests --gtest_filter=BuiltinEmulation.*)
add_test_run(emulated.alignment "${environment}" builtin_tests --gtest_filter=Builtin.*AlignedOnly*)
add_test_run(emulated.scratch "${environment}" builtin_tests --gtest_filter=BuiltinScratch.*:*Uuid*)
add_test_run(emulated.scratch_on_11_2 "${environment};EMULATOR_CUDA=11020" builtin_tests --gtest_filter=*ACapturedSum*)
