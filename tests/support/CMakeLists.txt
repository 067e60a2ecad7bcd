add_library(test_machine STATIC machine.cpp this_build.cpp)
target_include_directories(test_machine PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(test_machine PRIVATE ${CMAKE_DL_LIBS})
set_property(SOURCE this_build.cpp PROPERTY COMPILE_DEFINITIONS CUBLAS_LAZY_SOURCE="${PROJECT_SOURCE_DIR}"
             CUBLAS_LAZY_HEADERS_MAJOR=${cuda_major} CUBLAS_LAZY_LINKED_KIT="${own_kit}")

add_library(test_main STATIC main.cpp)
target_link_libraries(test_main PUBLIC test_machine GTest::gmock)

add_library(test_support STATIC)
cublas_lazy_add_unit(test_support test_support SOURCES command.cpp command_${cublas_lazy_platform}.cpp files.cpp node.cpp)
target_link_libraries(test_support PUBLIC cublas_lazy_loader test_machine GTest::gmock)
target_include_directories(test_support PUBLIC "${PROJECT_SOURCE_DIR}/include")
target_compile_definitions(test_support PUBLIC CUBLAS_LAZY_TEST_KITS="${CUBLAS_LAZY_TEST_KITS}")
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
if(NOT WIN32)
  target_compile_definitions(test_support PUBLIC "CUBLAS_LAZY_TEST_EMULATOR=\"${emulator}\"")
endif()
add_dependencies(test_support fakes programs)

foreach(library test_machine test_main test_support)
  target_compile_options(${library} PRIVATE -O0)
endforeach()
