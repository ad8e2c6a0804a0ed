find_package(nlohmann_json REQUIRED)

simt_layer(recording USES compare LIBRARIES nlohmann_json::nlohmann_json ${SIMT_ZSTD_LIBRARY} ${SIMT_XXHASH_LIBRARY})
target_include_directories(simt_recording SYSTEM PRIVATE ${SIMT_ZSTD_INCLUDE_DIR} ${SIMT_XXHASH_INCLUDE_DIR})
# Its time goes to zstd and xxHash, and optimising the JSON library takes longer than it saves.
simt_source_options(-O0 launch_text.cpp)
