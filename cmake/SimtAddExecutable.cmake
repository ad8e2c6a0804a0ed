# simt_add_executable(), which docs/cmake.md describes. It also runs in a parent project's scope, where none of this
# project's variables exist.

set(SIMT_COMPILER "" CACHE STRING "The device compiler of simt_add_executable: nvcc, clang or a path; empty is the best")

# Sets `result` to the path of the first of the named programs on PATH whose --version matches `pattern`, or to "".
function(_simt_find_compiler result pattern)
    set(${result} "" PARENT_SCOPE)
    foreach(name IN LISTS ARGN)
        unset(program)
        find_program(program NAMES ${name} PATHS ENV PATH NO_DEFAULT_PATH NO_CACHE)
        if(program)
            execute_process(COMMAND ${program} --version OUTPUT_VARIABLE banner ERROR_QUIET)
            if(banner MATCHES "${pattern}")
                set(${result} ${program} PARENT_SCOPE)
                return()
            endif()
        endif()
    endforeach()
endfunction()

# `simt` chooses the compiler when it runs. This only predicts whether it will find one, so that the build can leave out
# the examples if not.
function(_simt_detect_compilers)
    _simt_find_compiler(nvcc "^nvcc: .*release 1[23]\\." nvcc)
    set(names clang++)
    foreach(version RANGE 14 30)
        list(APPEND names clang++-${version})
    endforeach()
    _simt_find_compiler(clang "clang version (1[4-9]|[2-9][0-9])\\." ${names})
    set(SIMT_NVCC "${nvcc}" CACHE INTERNAL "")
    if(nvcc OR clang OR SIMT_COMPILER)
        set(SIMT_HAS_DEVICE_COMPILER ON CACHE INTERNAL "")
    else()
        set(SIMT_HAS_DEVICE_COMPILER OFF CACHE INTERNAL "")
        message(STATUS "simt: neither nvcc 12 or 13 nor clang 14 or newer is on PATH, so no CUDA code can be built")
    endif()
endfunction()
_simt_detect_compilers()

# A generator expression for the target's list `property`, with `flag` before each item.
function(_simt_flags_from result target property flag)
    set(items "$<FILTER:$<TARGET_PROPERTY:${target},${property}>,INCLUDE,.>")
    set(${result} "$<$<BOOL:${items}>:${flag}$<JOIN:${items},;${flag}>>" PARENT_SCOPE)
endfunction()

# Has simt run the target's link command, and put its own libraries in place of NVIDIA's.
function(_simt_link_through_command target)
    # A launcher cannot be a generator expression before CMake 3.27.
    get_target_property(is_imported simt::command IMPORTED)
    if(is_imported)
        get_target_property(command simt::command LOCATION)
    else()
        get_target_property(folder simt::command RUNTIME_OUTPUT_DIRECTORY)
        set(command ${folder}/simt)
        add_dependencies(${target} simt_stand_ins)
    endif()
    set_property(TARGET ${target} APPEND PROPERTY CXX_LINKER_LAUNCHER ${command} internal-link)
endfunction()

# simt_add_executable(NAME [EXCLUDE_FROM_ALL] [SOURCES] files... [OPTIONS nvcc flags...] [COMPILER nvcc|clang|PATH])
function(simt_add_executable name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "EXCLUDE_FROM_ALL" "COMPILER" "SOURCES;OPTIONS")
    set(host_sources ${arg_UNPARSED_ARGUMENTS} ${arg_SOURCES})
    set(cuda_sources ${host_sources})
    list(FILTER host_sources EXCLUDE REGEX "\\.cu$")
    list(FILTER cuda_sources INCLUDE REGEX "\\.cu$")
    if(NOT cuda_sources)
        message(FATAL_ERROR "simt_add_executable(${name}): kernels must be in .cu files, and there is none")
    endif()

    set(compiler "")
    if(arg_COMPILER)
        set(compiler --compiler ${arg_COMPILER})
    elseif(SIMT_COMPILER)
        set(compiler --compiler ${SIMT_COMPILER})
    endif()
    _simt_flags_from(includes ${name} INCLUDE_DIRECTORIES -I)
    _simt_flags_from(definitions ${name} COMPILE_DEFINITIONS -D)
    set(standard "$<TARGET_PROPERTY:${name},CXX_STANDARD>")
    set(standard "$<$<IN_LIST:${standard},20$<SEMICOLON>23$<SEMICOLON>26>:-std=c++20>")
    set(optimisation "$<$<CONFIG:Release,RelWithDebInfo,MinSizeRel>:-O2>")

    set(object_dir ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.simt)
    file(MAKE_DIRECTORY ${object_dir})
    set(objects "")
    foreach(source IN LISTS cuda_sources)
        cmake_path(ABSOLUTE_PATH source NORMALIZE)
        cmake_path(GET source FILENAME file_name)
        # The number tells apart sources that have the same name in different folders.
        list(LENGTH objects number)
        set(object ${object_dir}/${number}-${file_name}.o)
        add_custom_command(OUTPUT ${object}
            COMMAND simt::command internal-compile ${compiler} --cache-dir ${CMAKE_BINARY_DIR}/simt-cache
                    --make-rule ${object}.d "${includes}" "${definitions}" "${standard}" "${optimisation}"
                    ${arg_OPTIONS} ${source} -o ${object}
            DEPENDS ${source} simt::command
            DEPFILE ${object}.d
            COMMENT "Building CUDA object ${name}: ${file_name}"
            COMMAND_EXPAND_LISTS VERBATIM)
        list(APPEND objects ${object})
    endforeach()

    add_executable(${name} ${objects} ${host_sources})
    set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX EXCLUDE_FROM_ALL ${arg_EXCLUDE_FROM_ALL})
    # Setting the property directly leaves the caller free to use either form of target_link_libraries.
    set_property(TARGET ${name} APPEND PROPERTY LINK_LIBRARIES simt::simt -pthread)
    _simt_link_through_command(${name})
    # Host files may call the runtime too. Only they get simt's CUDA headers, which would hide the toolkit's from nvcc.
    set_property(SOURCE ${host_sources} APPEND PROPERTY INCLUDE_DIRECTORIES
                 "$<TARGET_PROPERTY:simt::simt,INTERFACE_INCLUDE_DIRECTORIES>/cuda_compat")
endfunction()
