# What a package has beyond an install, and how CPack makes the archive and the .deb.

include(cmake/Documents.cmake)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_FILE_NAME cublas_lazy-${PROJECT_VERSION}-cuda${cuda_major}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The cublas_lazy project")
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_PACKAGE_NAME cublas-lazy-cuda${cuda_major})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Link -lcublas_lazy in place of -lcublas, and one binary runs on every node.")
# The packages of all majors have the same files.
set(CPACK_DEBIAN_PACKAGE_PROVIDES cublas-lazy)
set(CPACK_DEBIAN_PACKAGE_CONFLICTS cublas-lazy)
set(CPACK_DEBIAN_PACKAGE_REPLACES cublas-lazy)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
endif()

execute_process(COMMAND "${CMAKE_C_COMPILER}" -E -dM -include features.h -x c /dev/null
                OUTPUT_VARIABLE macros COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "__GLIBC_MINOR__[ \t]+([0-9]+)" ignored "${macros}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.${CMAKE_MATCH_1})")

include(CPack)
