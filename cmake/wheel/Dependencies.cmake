# Names all the missing packages at once, since pip cannot install them. Sets SIMT_DEPENDENCY_HEADERS to a header of each.
file(STRINGS ${PROJECT_SOURCE_DIR}/cmake/dependencies.txt dependencies REGEX "^[^#]")
# Other builds go on without Xbyak and warn that they are slow, but pip would hide the warning.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND dependencies xbyak/xbyak.h:libxbyak-dev)
endif()

set(missing "")
foreach(dependency IN LISTS dependencies)
    string(REGEX MATCH "(.+):(.+)" _ ${dependency})
    unset(header)
    find_file(header ${CMAKE_MATCH_1} NO_CACHE)
    if(header)
        list(APPEND SIMT_DEPENDENCY_HEADERS ${header})
    else()
        string(APPEND missing " ${CMAKE_MATCH_2}")
    endif()
endforeach()
if(missing)
    message(FATAL_ERROR "Some libraries that simt is built with are missing. On Debian or Ubuntu, run:\n"
                        " sudo apt install${missing}\n")
endif()
