# How the project's own targets are built.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Only the lane loops gain from -O3, and they ask for it themselves.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

find_program(SIMT_CCACHE ccache)
if(SIMT_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${SIMT_CCACHE})
endif()

add_library(simt_options INTERFACE)
target_include_directories(simt_options INTERFACE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_compile_options(simt_options INTERFACE
    -Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${SIMT_WARNINGS_AS_ERRORS}>:-Werror>)
# A project that fetches simt and names no build type still wants a fast simulator.
target_compile_options(simt_options INTERFACE "$<$<CONFIG:>:-O2;-DNDEBUG>")

# For loops over lanes: integers wrap as a GPU's do, a multiply and an add stay two roundings, and loops become vectors.
set(SIMT_LANE_LOOP_OPTIONS
    -fwrapv -fno-strict-aliasing -ffp-contract=off -fno-math-errno -fno-trapping-math
    $<$<NOT:$<CONFIG:Debug,None>>:-O3> $<$<CXX_COMPILER_ID:GNU>:-fno-tree-loop-distribute-patterns>)

# simt_layer(NAME SOURCES files... [USES layers...] [LIBRARIES private dependencies...])
# One folder of src/ as the static library simt_NAME.
function(simt_layer name)
    cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;USES;LIBRARIES")
    list(TRANSFORM layer_USES PREPEND simt_)
    add_library(simt_${name} STATIC ${layer_SOURCES})
    target_link_libraries(simt_${name} PUBLIC simt_options ${layer_USES} PRIVATE ${layer_LIBRARIES})
endfunction()
