# Installs the manual, and the licences of the code that is compiled into ours.

install(FILES "${CMAKE_CURRENT_LIST_DIR}/../README.md" TYPE DOC)
install(DIRECTORY "${CMAKE_CURRENT_LIST_DIR}/../docs" TYPE DOC)

# A wheel that pip builds for its own machine does without those that it cannot find.
if(CUBLAS_LAZY_PACKAGE)
  set(licence_need REQUIRED)
endif()
set(parts spdlog:libspdlog-dev fmt:libfmt-dev CLI11:libcli11-dev nlohmann-json:nlohmann-json3-dev
    gcc-runtime:libstdc++6)
if(MINGW)
  list(APPEND parts mingw-w64:mingw-w64-common)
endif()
foreach(part IN LISTS parts)
  string(REPLACE ":" ";" part "${part}")
  list(POP_FRONT part name debian_package)
  find_file(CUBLAS_LAZY_LICENCE_OF_${name} copyright PATHS "/usr/share/doc/${debian_package}"
            NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH ${licence_need})
  if(CUBLAS_LAZY_LICENCE_OF_${name})
    install(FILES "${CUBLAS_LAZY_LICENCE_OF_${name}}" DESTINATION "${CMAKE_INSTALL_DOCDIR}/licences" RENAME ${name}.txt)
  endif()
endforeach()
