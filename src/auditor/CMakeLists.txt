# What `cublas-lazy run` names in LD_AUDIT. It lives in every process below that, beside a C library
# of its own, where no sanitizer's runtime can be.
add_library(cublas_lazy_auditor MODULE)
cublas_lazy_add_unit(cublas_lazy_auditor auditor SOURCES ask.cpp auditor.cpp link_maps.cpp start.cpp)
target_include_directories(cublas_lazy_auditor PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(cublas_lazy_auditor PRIVATE -fno-sanitize=all ${cublas_lazy_small_code})
target_link_options(cublas_lazy_auditor PRIVATE -fno-sanitize=all ${cublas_lazy_static_runtime}
                    LINKER:--as-needed)
target_link_libraries(cublas_lazy_auditor PRIVATE ${CMAKE_DL_LIBS})
cublas_lazy_export(cublas_lazy_auditor "" "la_*")
set_target_properties(cublas_lazy_auditor PROPERTIES PREFIX "" OUTPUT_NAME auditor
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/cublas_lazy")
add_dependencies(cublas_lazy_stand_ins cublas_lazy_auditor)
if(CUBLAS_LAZY_INSTALL)
  install(TARGETS cublas_lazy_auditor DESTINATION "${cublas_lazy_private_folder}")
endif()
