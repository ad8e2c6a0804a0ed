find_package(nlohmann_json REQUIRED)

# The data files become string literals, so that the library needs no files beside it.
set(built_in_devices "")
foreach(id IN ITEMS h100 a100 mini)
    file(READ data/${id}.json text)
    string(APPEND built_in_devices "BuiltIn{\"${id}\", R\"json(${text})json\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS data/${id}.json)
endforeach()
file(CONFIGURE OUTPUT built_in_devices.inc CONTENT "@built_in_devices@" @ONLY)

simt_layer(device
    SOURCES access_cost.cpp description.cpp launch_limits.cpp occupancy.cpp texture.cpp
    USES support
    LIBRARIES nlohmann_json::nlohmann_json)
set_source_files_properties(access_cost.cpp PROPERTIES COMPILE_OPTIONS "${SIMT_LANE_LOOP_OPTIONS}")
target_include_directories(simt_device PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
