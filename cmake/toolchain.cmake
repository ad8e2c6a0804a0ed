# Builds an existing CUDA project for the simulator: cmake --toolchain PREFIX/share/simt/toolchain.cmake
# docs/own-builds.md describes it.

# CMake reads this file again for each try_compile(), which must use the same toolkit.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES SIMT_TOOLKIT)
get_filename_component(_simt_prefix "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
set(_simt_command "${_simt_prefix}/bin/simt")
if(NOT EXISTS "${_simt_command}")
    message(FATAL_ERROR "simt: use the share/simt/toolchain.cmake of a built or installed simt, not that of its sources")
endif()

if(NOT SIMT_TOOLKIT)
    set(SIMT_TOOLKIT "${CMAKE_BINARY_DIR}/simt-toolkit")
    # The toolkit is made only once, since CMake caches what it learns about a compiler.
    if(NOT EXISTS "${SIMT_TOOLKIT}/bin/nvcc" OR NOT EXISTS "${CMAKE_BINARY_DIR}/CMakeCache.txt")
        set(_simt_compiler "")
        if(SIMT_COMPILER)
            set(_simt_compiler --compiler "${SIMT_COMPILER}")
        endif()
        execute_process(COMMAND "${_simt_command}" cc ${_simt_compiler} --make-toolkit "${SIMT_TOOLKIT}"
                        COMMAND_ERROR_IS_FATAL ANY)
    endif()

    # Makes CTest read `wrapper` before the tests of this directory and of those below it.
    function(_simt_wrap_tests directory wrapper)
        get_property(files DIRECTORY "${directory}" PROPERTY TEST_INCLUDE_FILES)
        set_property(DIRECTORY "${directory}" PROPERTY TEST_INCLUDE_FILES "${wrapper}" ${files})
        get_property(children DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
        foreach(child IN LISTS children)
            _simt_wrap_tests("${child}" "${wrapper}")
        endforeach()
    endfunction()
    set(_simt_wrapper "${CMAKE_BINARY_DIR}/CMakeFiles/simt-tests.cmake")
    configure_file("${CMAKE_CURRENT_LIST_DIR}/tests.cmake.in" "${_simt_wrapper}" @ONLY)
    cmake_language(EVAL CODE
        "cmake_language(DEFER DIRECTORY [==[${CMAKE_SOURCE_DIR}]==]
                        CALL _simt_wrap_tests [==[${CMAKE_SOURCE_DIR}]==] [==[${_simt_wrapper}]==])")

    set(CMAKE_CUDA_COMPILER "${SIMT_TOOLKIT}/bin/nvcc" CACHE FILEPATH "CUDA compiler" FORCE)
    set(CUDA_TOOLKIT_ROOT_DIR "${SIMT_TOOLKIT}" CACHE PATH "Toolkit location, for find_package(CUDA)" FORCE)
    set(CUDAToolkit_ROOT "${SIMT_TOOLKIT}" CACHE PATH "Toolkit location, for find_package(CUDAToolkit)" FORCE)
    # CMake would read this folder from gcc's verbose link command, where it misparses a path with a space.
    link_directories("${SIMT_TOOLKIT}/lib64")
    list(APPEND CMAKE_BUILD_RPATH "${_simt_prefix}/lib")
    list(APPEND CMAKE_INSTALL_RPATH "${_simt_prefix}/lib")
endif()

set(CMAKE_CUDA_COMPILER "${SIMT_TOOLKIT}/bin/nvcc")
