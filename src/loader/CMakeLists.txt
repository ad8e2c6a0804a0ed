# What a started program loads. Every child process of a verb loads this code, shells too, so it needs only the C
# library. It runs before a sanitizer has started, and cannot be instrumented.
set(options -fno-exceptions -fno-sanitize=all)
add_library(simt_loader STATIC mapped_elf.cpp nvidia_libraries.cpp static_runtime.cpp)
target_link_libraries(simt_loader PUBLIC simt_build_options)
target_compile_options(simt_loader PRIVATE ${options})

function(add_loader target)
    add_library(${target} MODULE audit/installation.cpp ${ARGN})
    target_compile_options(${target} PRIVATE ${options})
    target_link_libraries(${target} PRIVATE simt_loader ${CMAKE_DL_LIBS})
    target_link_options(${target} PRIVATE -fno-sanitize=all LINKER:--as-needed LINKER:-z,defs LINKER:-z,now)
    install(TARGETS ${target} DESTINATION lib)
endfunction()

add_loader(simt_audit audit/audit.cpp audit/python_path.cpp)
set_target_properties(simt_audit PROPERTIES OUTPUT_NAME simt_loader)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    target_sources(simt_audit PRIVATE audit/redirect.cpp audit/thunks.cpp)
    add_loader(simt_late_loader late/late_loader.cpp audit/redirect.cpp audit/thunks.cpp)
    add_dependencies(simt_audit simt_late_loader)
endif()

# simt_replaces(TARGET sonames...)
# Says that the shared library TARGET takes the place of NVIDIA's libraries of these sonames. For each, and for its name
# without a version, lib/simt gets a library that the loader substitutes: it is empty, but has NVIDIA's soname and
# symbol version, and depends on TARGET. lib/simt/stubs gets a linker script, for builds that do not use `simt cc`.
function(simt_replaces target)
    list(TRANSFORM ARGN REPLACE "\\.[0-9]+$" "" OUTPUT_VARIABLE unversioned)
    list(REMOVE_DUPLICATES unversioned)
    set(folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/simt)
    get_target_property(name ${target} OUTPUT_NAME)
    if(NOT name)
        set(name ${target})
    endif()
    foreach(file IN LISTS ARGN unversioned)
        file(CONFIGURE OUTPUT ${folder}/stubs/${file} CONTENT "INPUT(../../lib${name}.so)\n")
        file(CONFIGURE OUTPUT ${file}.map CONTENT "${file} {};\n")
        add_custom_command(TARGET ${target} POST_BUILD VERBATIM BYPRODUCTS ${folder}/${file}
            COMMAND ${CMAKE_CXX_COMPILER} -shared -nostdlib -o ${folder}/${file} -Wl,-soname,${file},-rpath,$ORIGIN/..
                    -Wl,--version-script=${file}.map,--no-as-needed,-z,noexecstack $<TARGET_FILE:${target}>)
        install(FILES ${folder}/${file} DESTINATION lib/simt)
        install(FILES ${folder}/stubs/${file} DESTINATION lib/simt/stubs)
    endforeach()
endfunction()
