find_package(GTest REQUIRED)
include(GoogleTest)

# simt_unit_tests(NAME SOURCES files... LIBRARIES targets...): one GoogleTest program, NAME_tests.
function(simt_unit_tests name)
    cmake_parse_arguments(PARSE_ARGV 1 tests "" "" "SOURCES;LIBRARIES")
    add_executable(${name}_tests ${tests_SOURCES})
    set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_compile_definitions(${name}_tests PRIVATE SIMT_TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
    # Test bodies compile several times faster unoptimised.
    target_compile_options(${name}_tests PRIVATE -O0)
    target_link_libraries(${name}_tests PRIVATE simt_options ${tests_LIBRARIES} GTest::gmock GTest::gtest_main)
    gtest_discover_tests(${name}_tests TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
endfunction()

add_subdirectory(device)
add_subdirectory(ptx)
add_subdirectory(conformance)
add_subdirectory(report)
add_subdirectory(toolchain)
add_subdirectory(cli)
add_subdirectory(cuda_compat)
add_subdirectory(runtime)
