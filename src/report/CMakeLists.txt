find_package(nlohmann_json REQUIRED)

simt_layer(report USES device options LIBRARIES nlohmann_json::nlohmann_json)

include(html/page.cmake)
