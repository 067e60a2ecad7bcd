# A script that writes the PTX under FOLDER to OUTPUT as C++. The kernels of one folder are alike, so
# they are compressed together, as one xz file.

# Compilers limit the length of a string literal.
set(piece_bytes 2000)
set(piece_count 0)
set(piece_rows "")
set(kernel_rows "")
file(GLOB groups LIST_DIRECTORIES true "${FOLDER}/*/*")
foreach(group IN LISTS groups)
  file(GLOB kernels "${group}/*.ptx")
  if(NOT kernels)
    continue()
  endif()
  execute_process(COMMAND "${CMAKE_COMMAND}" -E cat ${kernels} OUTPUT_FILE "${OUTPUT}.ptx" COMMAND_ERROR_IS_FATAL ANY)
  file(ARCHIVE_CREATE OUTPUT "${OUTPUT}.xz" PATHS "${OUTPUT}.ptx" FORMAT raw COMPRESSION XZ COMPRESSION_LEVEL 6)
  file(SIZE "${OUTPUT}.xz" archive_bytes)

  set(offset 0)
  foreach(kernel IN LISTS kernels)
    get_filename_component(name "${kernel}" NAME_WE)
    file(SIZE "${kernel}" size)
    string(APPEND kernel_rows "{\"${name}\", ${piece_count}, ${archive_bytes}, ${offset}, ${size}},\n")
    math(EXPR offset "${offset} + ${size}")
  endforeach()

  foreach(offset RANGE 0 ${archive_bytes} ${piece_bytes})
    file(READ "${OUTPUT}.xz" piece OFFSET ${offset} LIMIT ${piece_bytes} HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" piece "${piece}")
    string(APPEND piece_rows "\"${piece}\",\n")
    math(EXPR piece_count "${piece_count} + 1")
  endforeach()
endforeach()
file(REMOVE "${OUTPUT}.ptx" "${OUTPUT}.xz")
file(WRITE "${OUTPUT}.new" "constexpr char pieces[][${piece_bytes} + 1] = {\n${piece_rows}};\n"
                           "constexpr EmbeddedKernel kernels[] = {\n${kernel_rows}};\n")
file(RENAME "${OUTPUT}.new" "${OUTPUT}")
