# Copies the shared libraries that the installation needs into lib/simt/bundled, and sets `libraries` to the originals.
# Each copy gets a new soname, so that a process can also load another version of it. auditwheel does the same, but
# only for files in site-packages.
set(bundle ${CMAKE_INSTALL_PREFIX}/lib/simt/bundled)
file(GLOB binaries ${CMAKE_INSTALL_PREFIX}/bin/simt ${CMAKE_INSTALL_PREFIX}/lib/simt-ptxas ${CMAKE_INSTALL_PREFIX}/lib/*.so)
# The loaders need only the C library.
list(FILTER binaries EXCLUDE REGEX "_loader\\.so$")

# The C and C++ runtimes are the system's, as they are for the programs that simt runs.
file(GET_RUNTIME_DEPENDENCIES LIBRARIES ${binaries} RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|simt)\\.so")

file(MAKE_DIRECTORY ${bundle})
set(renames "")
foreach(library IN LISTS libraries)
    cmake_path(GET library FILENAME soname)
    string(REGEX REPLACE "^lib" "libsimt-" new_soname ${soname})
    file(COPY_FILE ${library} ${bundle}/${new_soname})
    execute_process(COMMAND ${patchelf} --set-soname ${new_soname} ${bundle}/${new_soname} COMMAND_ERROR_IS_FATAL ANY)
    list(APPEND binaries ${bundle}/${new_soname})
    list(APPEND renames --replace-needed ${soname} ${new_soname})
endforeach()

foreach(binary IN LISTS binaries)
    cmake_path(GET binary PARENT_PATH folder)
    file(RELATIVE_PATH to_bundle ${folder} ${bundle})
    execute_process(COMMAND ${patchelf} ${renames} ${binary} COMMAND_ERROR_IS_FATAL ANY)
    execute_process(COMMAND ${patchelf} --add-rpath $ORIGIN/${to_bundle} ${binary} COMMAND_ERROR_IS_FATAL ANY)
endforeach()
