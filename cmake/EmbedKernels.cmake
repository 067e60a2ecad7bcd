# A script that writes the archives of kernels under FOLDER to OUTPUT as C++.

# The scripts in tools/ build many times over, and name a folder in which to keep the result.
if(DEFINED ENV{CUBLAS_LAZY_CACHE})
  file(GLOB inputs "${FOLDER}/*/*/packed.*" "${FOLDER}/machine_code/*")
  file(SHA256 "${CMAKE_CURRENT_LIST_FILE}" key)
  foreach(input IN LISTS inputs)
    file(SHA256 "${input}" digest)
    file(RELATIVE_PATH name "${FOLDER}" "${input}")
    string(SHA256 key "${key} ${name} ${digest}")
  endforeach()
  set(cached "$ENV{CUBLAS_LAZY_CACHE}/results/${key}")
  if(EXISTS "${cached}")
    file(COPY_FILE "${cached}" "${OUTPUT}")
    return()
  endif()
endif()

# Compilers limit the length of a string literal.
set(piece_bytes 2000)
set(piece_count 0)
set(piece_rows "")

# Each of the members, in their order in the archive, is a size and a name.
function(embed archive members rows)
  file(SIZE "${archive}" archive_bytes)
  set(offset 0)
  foreach(member IN LISTS members)
    string(REGEX MATCH "^([0-9]+) (.*)" member "${member}")
    string(APPEND ${rows} "{\"${CMAKE_MATCH_2}\", ${piece_count}, ${archive_bytes}, ${offset}, ${CMAKE_MATCH_1}},\n")
    math(EXPR offset "${offset} + ${CMAKE_MATCH_1}")
  endforeach()

  foreach(offset RANGE 0 ${archive_bytes} ${piece_bytes})
    file(READ "${archive}" piece OFFSET ${offset} LIMIT ${piece_bytes} HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" piece "${piece}")
    string(APPEND piece_rows "\"${piece}\",\n")
    math(EXPR piece_count "${piece_count} + 1")
  endforeach()
  foreach(result ${rows} piece_rows piece_count)
    set(${result} "${${result}}" PARENT_SCOPE)
  endforeach()
endfunction()

file(GLOB ptx_archives "${FOLDER}/*/*/packed.xz")
file(GLOB cubin_archives "${FOLDER}/machine_code/*.xz")
foreach(kind ptx cubin)
  foreach(archive IN LISTS ${kind}_archives)
    string(REGEX REPLACE "xz$" "txt" listing "${archive}")
    file(STRINGS "${listing}" members)
    embed("${archive}" "${members}" ${kind}_rows)
  endforeach()
endforeach()

file(WRITE "${OUTPUT}.new" "constexpr char pieces[][${piece_bytes} + 1] = {\n${piece_rows}};\n"
                           "constexpr EmbeddedKernel kernels[] = {\n${ptx_rows}};\n"
                           "constexpr EmbeddedKernel cubins[] = {\n${cubin_rows}};\n")
file(RENAME "${OUTPUT}.new" "${OUTPUT}")

if(cached)
  string(RANDOM unique)
  file(MAKE_DIRECTORY "$ENV{CUBLAS_LAZY_CACHE}/results")
  file(COPY_FILE "${OUTPUT}" "${cached}.${unique}")
  file(RENAME "${cached}.${unique}" "${cached}")
endif()
