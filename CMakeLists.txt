cmake_minimum_required(VERSION 3.22)
project(simt VERSION 0.1.0 DESCRIPTION "A software SIMT GPU simulator" LANGUAGES CXX)

option(SIMT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SIMT_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

include(cmake/Layers.cmake)
include(cmake/SimtAddExecutable.cmake)

find_package(Threads REQUIRED)
find_package(spdlog REQUIRED)

add_subdirectory(src/support)
add_subdirectory(src/isa)
add_subdirectory(src/report)
add_subdirectory(src/toolchain)
add_subdirectory(src/device)
add_subdirectory(src/ptx)
add_subdirectory(src/ir)
add_subdirectory(src/memory)
add_subdirectory(src/engine)
add_subdirectory(src/backend)
add_subdirectory(src/runtime)
add_subdirectory(tools/simt)

if(PROJECT_IS_TOP_LEVEL AND SIMT_HAS_DEVICE_COMPILER)
    enable_testing()
    add_subdirectory(kernels)
endif()

if(SIMT_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
