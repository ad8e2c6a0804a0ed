find_package(GTest REQUIRED)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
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

# command_test(NAME MODULE [COMPILER]): a Python test module that uses cli/harness.py, named and labelled by its folder.
function(command_test name module)
    get_filename_component(group ${CMAKE_CURRENT_SOURCE_DIR} NAME)
    add_test(NAME ${group}.${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${module}.py)
    set(environment SIMT=$<TARGET_FILE:simt_command> SIMT_COMPILER=${ARGN} CMAKE=${CMAKE_COMMAND}
                    SIMT_CACHE_DIR=${PROJECT_BINARY_DIR}/simt-cache PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli)
    set_tests_properties(${group}.${name} PROPERTIES LABELS "${group};${ARGN}" ENVIRONMENT "${environment}"
                                                     SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

add_subdirectory(device)
add_subdirectory(ptx)
add_subdirectory(conformance)
add_subdirectory(features)
add_subdirectory(report)
add_subdirectory(toolchain)
add_subdirectory(cli)
add_subdirectory(trace)
add_subdirectory(check)
add_subdirectory(profile)
add_subdirectory(compare)
add_subdirectory(page)
add_subdirectory(cuda_compat)
add_subdirectory(runtime)
add_subdirectory(random)
add_subdirectory(install)
add_subdirectory(fuzz)
