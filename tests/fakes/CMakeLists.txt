# Real shared objects or DLLs with NVIDIA's names, version nodes and each release's exports.

set(fakes "${PROJECT_BINARY_DIR}/fakes")
set(CMAKE_SKIP_BUILD_RPATH ON)
set(CMAKE_C_VISIBILITY_PRESET default)
add_compile_options(-fno-sanitize=all -O0)
add_link_options(-fno-sanitize=all)

# One weak function for each row of the catalog, present in the releases that export it.
set(catalog "${PROJECT_SOURCE_DIR}/loader/catalog/generated/catalog.inc")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${catalog}")
file(READ "${catalog}" rows)
string(REPLACE "never" "{99, 0, 0}" rows "${rows}")
string(REGEX REPLACE
       "{\"([A-Za-z0-9_]+)\", Library::([a-z]+), [^{]*{([0-9, ]+)}, {([0-9, ]+)}[^\n]*"
       "#if FAKE_\\2 && FAKE_IS_FROM(\\3) && !FAKE_IS_FROM(\\4)\nFAKE_FUNCTION(\\1)\n#endif"
       rows "${rows}")
file(CONFIGURE OUTPUT fake_exports.inc CONTENT "${rows}")

add_custom_target(fakes)

function(add_fake target folder name file_version soname_version)
  add_library(${target} SHARED ${ARGN})
  string(REPLACE "-" "_" node "lib${name}.so.${soname_version}")
  file(CONFIGURE OUTPUT ${target}.map CONTENT "${node} { global: cu*; __cuda*; nvml*; local: *; };\n")
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} VERSION ${file_version}
                        SOVERSION ${soname_version} LIBRARY_OUTPUT_DIRECTORY "${fakes}/${folder}")
  target_link_options(${target} PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/${target}.map")
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
  add_dependencies(fakes ${target})
  if(WIN32)
    name_as_dll(${target} ${folder} ${name} ${file_version} ${soname_version})
  endif()
endfunction()

function(name_as_dll target folder name file_version soname_version)
  string(REPLACE "." "" number "${soname_version}")
  string(REPLACE "/lib64" "/bin" folder "${folder}")
  if(name MATCHES "^(cublas|cudart)")
    string(APPEND name "64_${number}")
  endif()
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name} ARCHIVE_OUTPUT_NAME ${target}
                        RUNTIME_OUTPUT_DIRECTORY "${fakes}/${folder}")
  string(REGEX MATCH "^[0-9]+(\\.[0-9]+)?(\\.[0-9]+)?" stated_version "${file_version}")
  configure_file(version.rc.in ${target}.rc @ONLY)
  target_sources(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${target}.rc")
  target_link_options(${target} PRIVATE LINKER:--allow-multiple-definition)
endfunction()

function(add_fake_library kit library name version soname_version)
  add_fake(fake_${name}_${kit} ${kit}/lib64 ${name} ${version} ${soname_version} ${name}.c ${ARGN} every_export.c)
  string(REGEX MATCH "^([0-9]+)\\.([0-9]+)\\.([0-9]+)" ignored "${version}")
  math(EXPR number "${CMAKE_MATCH_1} * 10000 + ${CMAKE_MATCH_2} * 100 + ${CMAKE_MATCH_3}")
  target_compile_definitions(fake_${name}_${kit} PRIVATE FAKE_${library}=1 FAKE_VERSION=${number})
endfunction()

function(add_fake_kit kit cublas runtime runtime_soname)
  string(REGEX MATCH "^[0-9]+" major "${cublas}")
  add_fake_library(${kit} lt cublasLt ${cublas} ${major})
  add_fake_library(${kit} blas cublas ${cublas} ${major})
  add_fake_library(${kit} runtime cudart ${runtime} ${runtime_soname} registration.c)
  target_link_libraries(fake_cublas_${kit} PRIVATE fake_cublasLt_${kit})
endfunction()

add_fake_kit(10.2 10.2.2.89 10.2.89 10.2)
add_fake_kit(11.2 11.4.1.1043 11.2.52 11.0)
add_fake_kit(11.8 11.11.3.6 11.8.89 11.0)
add_fake_kit(12.4 12.4.5.8 12.4.27 12)
add_fake_kit(13.0 13.1.0.3 13.0.96 13)

# Runtimes whose structs and signatures come from a release's real headers.
function(add_typed_runtime kit version soname_version headers)
  file(GLOB folders LIST_DIRECTORIES true "${CUBLAS_LAZY_TEST_KITS}/${headers}/nvidia/*/include")
  if(folders)
    set(target fake_cudart_typed_${kit})
    add_fake_library(typed_${kit} runtime cudart ${version} ${soname_version} typed_signatures.cpp typed_structs.cpp)
    target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
    target_include_directories(${target} SYSTEM PRIVATE ${folders})
    set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET default)
  endif()
endfunction()

add_typed_runtime(10.2 10.2.89 10.2 11.8)
add_typed_runtime(11.8 11.8.89 11.0 11.8)
add_typed_runtime(12.4 12.4.27 12 12.4)
add_typed_runtime(12.9 12.9.79 12 12.9)
add_typed_runtime(13.0 13.0.96 13 13.0)
add_typed_runtime(13.5 13.5.76 13 13.5)

if(WIN32)
  add_fake(fake_driver driver nvcuda 1 1 driver.c driver_compute.c)
  add_fake(fake_nvml nvml nvml 1 1 nvml.c)

  # A kit whose cuBLAS imports from a third DLL, and that DLL without the function.
  add_fake_kit(with_helper 12.9.1.4 12.9.79 12)
  add_fake(fake_helper helper helper 1 1 helper.c)
  add_fake(fake_older_helper older_helper helper 1 1 nvml.c)
  target_compile_definitions(fake_cublas_with_helper PRIVATE FAKE_NEEDS_HELPER)
  target_link_libraries(fake_cublas_with_helper PRIVATE fake_helper)
  return()
endif()

add_fake_kit(12.9 12.9.1.4 12.9.79 12)
add_fake_kit(13.5 13.11.0.2 13.5.76 13)
add_fake_kit(14.0 14.0.0.1 14.0.1 14)
# No real release has this number, so a test can single it out from whatever the machine has.
add_fake_kit(unique 12.4.77.1 12.4.77 12)

# A kit whose libcublas needs a newer glibc: its Lt opens, and then it fails.
add_fake_kit(new_glibc 12.9.1.4 12.9.79 12)
add_library(fake_future_libm SHARED future_libm.c)
file(CONFIGURE OUTPUT future_libm.map CONTENT "GLIBC_2.99 { global: *; };\n")
set_target_properties(fake_future_libm PROPERTIES NO_SONAME ON)
target_link_options(fake_future_libm PRIVATE
                    "LINKER:-soname,libm.so.6,--version-script=${CMAKE_CURRENT_BINARY_DIR}/future_libm.map")
target_compile_definitions(fake_cublas_new_glibc PRIVATE FAKE_NEEDS_NEW_GLIBC)
target_link_libraries(fake_cublas_new_glibc PRIVATE fake_future_libm)

add_fake(fake_driver driver cuda 1 1 driver.c driver_compute.c)
add_fake(fake_nvml nvml nvidia-ml 1 1 nvml.c)
add_fake(fake_stub_driver stubs cuda 1 1 stub.c)
add_fake(fake_stub_cublas stubs cublas 12 12 stub.c)
