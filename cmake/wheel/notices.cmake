# Copies into the wheel's metadata the copyright file of each Debian package that owns one of `headers` or `libraries`.
file(WRITE ${notices}/THIRD-PARTY.txt [[
simt is built with the packages below. The folder of each has its copyright notices and licences, which may refer to
the texts in common-licenses. `apt-get source SOURCE=VERSION` fetches the source code of each.

The shared libraries are in lib/simt/bundled, changed only in their sonames and search paths. You may replace them.

]])

set(lines "")
foreach(file IN LISTS headers libraries)
    # A package may know a library by its path in /lib or in /usr/lib.
    string(REGEX REPLACE "^(/usr)?/lib/" "*/lib/" pattern ${file})
    execute_process(COMMAND dpkg-query --search ${pattern} OUTPUT_VARIABLE owner ERROR_QUIET)
    string(REGEX MATCH "^[^ ,]*[^ ,:]" installed "${owner}")
    string(REGEX MATCH "^[^:]+" package "${owner}")
    if(NOT EXISTS /usr/share/doc/${package}/copyright)
        message(WARNING "No licence was found for ${file}. Add it before you give this wheel to others.")
        list(APPEND lines "${file}: no licence was found\n")
        continue()
    endif()
    execute_process(COMMAND dpkg-query --show [[--showformat=${Package}: source ${source:Package}=${source:Version}\n]] ${installed}
                    OUTPUT_VARIABLE line COMMAND_ERROR_IS_FATAL ANY)
    list(APPEND lines "${line}")
    file(READ /usr/share/doc/${package}/copyright copyright)
    file(WRITE ${notices}/${package}/copyright "${copyright}")

    string(REGEX MATCHALL "common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]" references "${copyright}")
    foreach(reference IN LISTS references)
        if(EXISTS /usr/share/${reference})
            configure_file(/usr/share/${reference} ${notices}/${reference} COPYONLY)
        endif()
    endforeach()
endforeach()
list(SORT lines)
file(APPEND ${notices}/THIRD-PARTY.txt ${lines})
