# Programs that nvcc compiles. They need the nvcc of the same release as this build's headers.

set(kits "${CUBLAS_LAZY_TEST_KITS}")
find_program(CUBLAS_LAZY_GCC_11 g++-11)
mark_as_advanced(CUBLAS_LAZY_GCC_11)
if(cuda_include MATCHES "/13\\.0/nvidia/" AND EXISTS "${kits}/nvcc-13.0")
  set(nvcc "${kits}/nvcc-13.0/nvidia/cu13/bin/nvcc")
  set(nvcc_libraries "-L${kits}/nvcc-13.0/nvidia/cu13/lib")
elseif(cuda_include MATCHES "/11\\.8/nvidia/" AND EXISTS "${kits}/nvcc-11.8" AND CUBLAS_LAZY_GCC_11)
  # Debian's package expects to be installed, and leaves the static runtime to another.
  set(inner "${kits}/nvcc-11.8/lib/nvidia-cuda-toolkit")
  set(nvcc "${CMAKE_COMMAND}" -E env "PATH=${inner}/bin:${kits}/nvcc-11.8/bin:$ENV{PATH}" "${inner}/bin/nvcc"
      --dont-use-profile -ldir "${inner}/libdevice" -ccbin "${CUBLAS_LAZY_GCC_11}")
  set(nvcc_libraries -cudart none -cudadevrt none)
else()
  return()
endif()

list(TRANSFORM cuda_include PREPEND "-isystem=" OUTPUT_VARIABLE nvcc_includes)
set(compat "${PROJECT_SOURCE_DIR}/include/cublas_lazy/compat.h")
list(APPEND nvcc -std=c++17 -Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror,-fPIC ${nvcc_includes}
     -gencode arch=compute_75,code=compute_75 -gencode arch=compute_90,code=sm_90)

function(compile_with_nvcc object source)
  add_custom_command(OUTPUT ${object} DEPENDS ${source} "${compat}" VERBATIM
                     COMMAND ${nvcc} ${ARGN} -c "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o ${object})
endfunction()

function(link_kernels target library)
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX PREFIX ""
                        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  target_link_libraries(${target} PRIVATE ${library})
  add_dependencies(programs ${target})
endfunction()

compile_with_nvcc(whole_program.o whole_program.cu -include "${compat}")
compile_with_nvcc(per_thread.o whole_program.cu -include "${compat}" --default-stream per-thread)
compile_with_nvcc(plugin.o plugin.cu)

add_executable(whole_program_shared whole_program.o)
link_kernels(whole_program_shared cublas_lazy::shared)
add_executable(whole_program_per_thread per_thread.o)
link_kernels(whole_program_per_thread cublas_lazy::cublas_lazy)
add_library(kernel_plugin MODULE plugin.o)
link_kernels(kernel_plugin cublas_lazy::cublas_lazy)
add_library(kernel_plugin_shared MODULE plugin.o)
link_kernels(kernel_plugin_shared cublas_lazy::shared)

if(CUBLAS_LAZY_SANITIZE)
  return()
endif()

if(cuda_major EQUAL 13)
  compile_with_nvcc(transcribed.o transcribed.cu)
  add_library(transcribed_kernel STATIC transcribed.o)
  set_target_properties(transcribed_kernel PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(transcribed_kernel INTERFACE cublas_lazy::cublas_lazy)
endif()

# As a user would: nvcc compiles and links, and adds its own static runtime after our flag.
function(build_with_nvcc name)
  set(program "${PROJECT_BINARY_DIR}/bin/${name}")
  add_custom_command(OUTPUT "${program}" DEPENDS whole_program.cu "${compat}" cublas_lazy VERBATIM
                     COMMAND ${nvcc} ${ARGN} -include "${compat}" "${CMAKE_CURRENT_SOURCE_DIR}/whole_program.cu"
                             "-L${PROJECT_BINARY_DIR}/lib" ${nvcc_libraries} -lcublas_lazy -o "${program}")
  add_custom_target(build_${name} DEPENDS "${program}")
  add_dependencies(programs build_${name})
endfunction()

build_with_nvcc(whole_program)
# Outside its installed place, Debian's nvcc does not link device code.
if(cuda_major GREATER 11)
  build_with_nvcc(whole_program_separate -rdc=true)
endif()
