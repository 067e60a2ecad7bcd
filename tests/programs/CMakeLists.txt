# Small programs that the tests run in a process of their own, since a choice is made only once.

add_custom_target(programs)

function(add_program name source library)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${library} Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(${name} PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
  add_dependencies(programs ${name})
endfunction()

add_program(probe probe.c cublas_lazy::cublas_lazy)
add_program(probe_shared probe.c cublas_lazy::shared)
add_program(probe_rdynamic probe.c cublas_lazy::cublas_lazy)
target_link_options(probe_rdynamic PRIVATE -rdynamic)
add_program(probe_blas probe.c cublas_lazy::blas)
target_link_libraries(probe_blas PRIVATE fake_cudart_13.0)

add_program(first_calls first_calls.c cublas_lazy::shared)
add_program(outside_main outside_main.c cublas_lazy::cublas_lazy)
add_program(legacy legacy.c cublas_lazy::cublas_lazy)
add_program(call_everything call_everything.cpp cublas_lazy::shared)
target_include_directories(call_everything PRIVATE "${PROJECT_SOURCE_DIR}")
target_include_directories(call_everything SYSTEM PRIVATE "${PROJECT_SOURCE_DIR}/src/entry/graphics_types")
target_compile_options(call_everything PRIVATE -O0 -Wno-deprecated-declarations)

function(add_plugin name library)
  add_library(${name} MODULE plugin.c)
  target_link_libraries(${name} PRIVATE ${library})
  set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  add_dependencies(programs ${name})
endfunction()

add_plugin(plugin cublas_lazy::cublas_lazy)
add_plugin(plugin_shared cublas_lazy::shared)
