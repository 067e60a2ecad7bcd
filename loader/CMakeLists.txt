add_library(cublas_lazy_loader OBJECT os/log.cpp os/published.cpp os/shared.cpp)
if(WIN32)
  set(platform_sources os/windows/imports.cpp os/windows/win32.cpp)
else()
  set(platform_sources formats/elf_file.cpp formats/loader_cache.cpp)
endif()
foreach(part files libraries process threads)
  list(APPEND platform_sources os/${cublas_lazy_platform}/${part}.cpp)
endforeach()
cublas_lazy_add_unit(cublas_lazy_loader platform SOURCES
    ${platform_sources} os/read_library.cpp discover/system_places_${cublas_lazy_platform}.cpp)
cublas_lazy_add_unit(cublas_lazy_loader pipeline SOURCES
    base/file_pattern.cpp base/json_writer.cpp base/text.cpp base/version.cpp
    formats/note.cpp formats/pe_file.cpp
    catalog/catalog.cpp catalog/known_faults.cpp catalog/library_names.cpp catalog/toolkits.cpp
    facts/describe.cpp facts/driver_status.cpp facts/settings.cpp facts/version_bounds.cpp
    select/judge.cpp select/own_backends.cpp select/select.cpp select/service.cpp
    discover/discover.cpp discover/driver_probe.cpp discover/inspect.cpp discover/layouts.cpp
    discover/nvml.cpp discover/open.cpp discover/places.cpp
    report/announce.cpp report/report.cpp report/report_json.cpp report/report_text.cpp
    chooser.cpp other_copies.cpp)
if(cublas_lazy_has_private_runtime)
  set_source_files_properties(os/published.cpp PROPERTIES COMPILE_DEFINITIONS CUBLAS_LAZY_HAS_PRIVATE_RUNTIME)
endif()

target_include_directories(cublas_lazy_loader PUBLIC "${PROJECT_SOURCE_DIR}")
target_compile_definitions(cublas_lazy_loader PUBLIC CUBLAS_LAZY_VERSION_STRING="${PROJECT_VERSION}")
target_compile_options(cublas_lazy_loader PRIVATE ${cublas_lazy_small_code})
target_link_libraries(cublas_lazy_loader PUBLIC ${cublas_lazy_system_libraries})

cublas_lazy_use_headers(cublas_lazy_loader spdlog/logger.h libspdlog-dev)
set_source_files_properties(os/log.cpp PROPERTIES COMPILE_DEFINITIONS "FMT_HEADER_ONLY;SPDLOG_NO_TLS")
if(NOT EXISTS "${CUBLAS_LAZY_FOLDER_OF_spdlog_logger_h}/spdlog/fmt/bundled")
  cublas_lazy_use_headers(cublas_lazy_loader fmt/format.h libfmt-dev)
  set_property(SOURCE os/log.cpp APPEND PROPERTY COMPILE_DEFINITIONS SPDLOG_FMT_EXTERNAL=)
endif()
