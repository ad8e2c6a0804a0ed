# xxHash has no CMake package on Debian.
find_path(SIMT_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(SIMT_XXHASH_LIBRARY xxhash REQUIRED)

simt_layer(toolchain USES support LIBRARIES ${SIMT_XXHASH_LIBRARY})
target_include_directories(simt_toolchain SYSTEM PRIVATE ${SIMT_XXHASH_INCLUDE_DIR})

# For users' own CMake projects. It finds the command relative to itself, in the build tree as in an installed one.
foreach(file IN ITEMS toolchain.cmake tests.cmake.in)
    configure_file(${PROJECT_SOURCE_DIR}/cmake/${file} ${PROJECT_BINARY_DIR}/share/simt/${file} COPYONLY)
    install(FILES ${PROJECT_SOURCE_DIR}/cmake/${file} DESTINATION share/simt)
endforeach()
