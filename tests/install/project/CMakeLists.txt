# A user's project. With SIMT_URL it fetches simt, and otherwise it finds an installed one.
cmake_minimum_required(VERSION 3.22)
project(course CXX)

if(SIMT_URL)
    include(FetchContent)
    FetchContent_Declare(simt GIT_REPOSITORY ${SIMT_URL} GIT_TAG main)
    FetchContent_MakeAvailable(simt)
else()
    find_package(simt 0.1 REQUIRED)
endif()

simt_add_executable(squares squares.cu count.cpp)
enable_testing()
add_test(NAME squares COMMAND simt::command check $<TARGET_FILE:squares>)
