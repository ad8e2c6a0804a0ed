# Not every distribution provides a CMake package for zstd and LZ4.
find_library(SIMT_ZSTD_LIBRARY zstd REQUIRED)
find_library(SIMT_LZ4_LIBRARY lz4 REQUIRED)
find_path(SIMT_ZSTD_INCLUDE_DIR zstd.h REQUIRED)
find_path(SIMT_LZ4_INCLUDE_DIR lz4.h REQUIRED)

simt_layer(ptx USES support LIBRARIES ${SIMT_ZSTD_LIBRARY} ${SIMT_LZ4_LIBRARY})
target_include_directories(simt_ptx SYSTEM PRIVATE ${SIMT_ZSTD_INCLUDE_DIR} ${SIMT_LZ4_INCLUDE_DIR})
