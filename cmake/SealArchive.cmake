# Merges our objects and the parts of the C++ runtime that they use into one object, in which only
# the entry points are global. A C program can then link it, and a C++ program's own runtime,
# spdlog and templates never meet ours.
#
#   cmake -DLINK=... -DNM=... -DOBJCOPY=... -DENTRY_OBJECTS=... -DOBJECTS=... -DOUTPUT=...
#         -DIS_COFF=... -P this

function(symbols_of result pattern)
  execute_process(COMMAND "${NM}" --extern-only --format=posix ${ARGN}
                  OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "\n${pattern} " lines "\n${listing}")
  list(TRANSFORM lines REPLACE "\n([^ ]+) .*" "\\1")
  set(${result} "${lines}" PARENT_SCOPE)
endfunction()

function(write_lines file lines)
  list(JOIN lines "\n" text)
  file(WRITE "${file}" "${text}\n")
endfunction()

symbols_of(entry_points "_*cu[A-Za-z0-9_]+ T" ${ENTRY_OBJECTS})
write_lines("${OUTPUT}.entry_points" "${entry_points}")
# Only referred to weakly, so it would otherwise be left for the program to supply.
list(APPEND entry_points __cxa_pure_virtual)
list(TRANSFORM entry_points PREPEND "--undefined=")
write_lines("${OUTPUT}.roots" "${entry_points}")

# Dissolving the section groups keeps the final link from swapping our templates for the program's.
if(IS_COFF)
  set(dissolve "-Wl,--script=${CMAKE_CURRENT_LIST_DIR}/SealCoff.ld")
  set(threads -lwinpthread)
else()
  set(dissolve -Wl,--force-group-allocation,--gc-sections)
endif()
execute_process(
  COMMAND ${LINK} -r -nostdlib "${dissolve}" "-Wl,@${OUTPUT}.roots"
          -o "${OUTPUT}.merged" ${ENTRY_OBJECTS} ${OBJECTS}
          -Wl,-Bstatic,--start-group -lstdc++ -lgcc_eh -lgcc ${threads} -Wl,--end-group
  COMMAND_ERROR_IS_FATAL ANY)

# The folded sections inherit the mark by which a linker keeps only one of a name. Until that is
# cleared, each tool that reads the object complains of it.
if(IS_COFF)
  set(plain alloc,load,contents)
  execute_process(
    COMMAND "${OBJCOPY}" --set-section-flags=.text=${plain},readonly,code --set-section-flags=.data=${plain},data
            --set-section-flags=.?data*=${plain},readonly,data --set-section-flags=.bss=alloc
            "${OUTPUT}.merged" "${OUTPUT}.plain"
    ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
  # Each discarded copy of a function has become an import. Linking again binds these to the one kept.
  execute_process(COMMAND ${LINK} -r -nostdlib "${dissolve}" -o "${OUTPUT}.merged" "${OUTPUT}.plain"
                  COMMAND_ERROR_IS_FATAL ANY)
  # ld redirects even a local variable to a DLL from which the program imports one of that name.
  symbols_of(variables "[^ \n]+ [BDR]" "${OUTPUT}.merged")
  list(TRANSFORM variables REPLACE ".+" "\\0 cublas_lazy.\\0")
  write_lines("${OUTPUT}.variables" "${variables}")
  execute_process(COMMAND "${OBJCOPY}" "--redefine-syms=${OUTPUT}.variables" "${OUTPUT}.merged"
                  COMMAND_ERROR_IS_FATAL ANY)
endif()

# GNU-unique symbols cannot be made local until they are weak.
symbols_of(unique "[^ \n]+ u" "${OUTPUT}.merged")
write_lines("${OUTPUT}.unique" "${unique}")
execute_process(COMMAND "${OBJCOPY}" "--weaken-symbols=${OUTPUT}.unique" "${OUTPUT}.merged"
                COMMAND_ERROR_IS_FATAL ANY)

# The imports of discarded code stay behind, no longer weak, and would break -static-libstdc++.
symbols_of(imports "[^ \n]+ U" "${OUTPUT}.merged")
write_lines("${OUTPUT}.imports" "${imports}")
execute_process(COMMAND "${OBJCOPY}" "--keep-global-symbols=${OUTPUT}.entry_points"
                        "--strip-unneeded-symbols=${OUTPUT}.imports"
                        "${OUTPUT}.merged" "${OUTPUT}"
                COMMAND_ERROR_IS_FATAL ANY)
