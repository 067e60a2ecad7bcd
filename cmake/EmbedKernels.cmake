# A script that writes each PTX file of FOLDER to OUTPUT as a row of C++: its name, and its text as an
# xz file.
file(GLOB kernels "${FOLDER}/*.ptx")
file(WRITE "${OUTPUT}.new" "")
foreach(kernel IN LISTS kernels)
  file(ARCHIVE_CREATE OUTPUT "${OUTPUT}.xz" PATHS "${kernel}" FORMAT raw COMPRESSION XZ COMPRESSION_LEVEL 6)
  file(SIZE "${OUTPUT}.xz" size)
  get_filename_component(name "${kernel}" NAME_WE)
  set(row "{\"${name}\", {")
  # In pieces, since MSVC limits the length of one literal.
  foreach(offset RANGE 0 ${size} 2000)
    file(READ "${OUTPUT}.xz" piece OFFSET ${offset} LIMIT 2000 HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" piece "${piece}")
    string(APPEND row "\n\"${piece}\"")
  endforeach()
  file(APPEND "${OUTPUT}.new" "${row}, ${size}}},\n")
endforeach()
file(REMOVE "${OUTPUT}.xz")
file(RENAME "${OUTPUT}.new" "${OUTPUT}")
