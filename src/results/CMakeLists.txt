find_package(nlohmann_json REQUIRED)

simt_layer(results USES support)
target_link_libraries(simt_results PUBLIC nlohmann_json::nlohmann_json)
