option(SIMT_FUZZ "Build the fuzz targets with libFuzzer" OFF)

add_library(fuzz_driver OBJECT $<IF:$<BOOL:${SIMT_FUZZ}>,libfuzzer.cpp,replay.cpp>)
target_link_libraries(fuzz_driver PUBLIC simt_support test_options)
target_link_options(fuzz_driver INTERFACE $<$<BOOL:${SIMT_FUZZ}>:-fsanitize=fuzzer>)
target_precompile_headers(fuzz_driver REUSE_FROM test_headers)

# fuzz_target(NAME LIBRARY SAMPLES): the program fuzz_NAME, and a test that runs it on the files that match SAMPLES and
# on those in tests/data/fuzz/NAME.
function(fuzz_target name library samples)
    add_executable(fuzz_${name} ${name}.cpp)
    set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    target_link_libraries(fuzz_${name} PRIVATE fuzz_driver ${library})
    target_precompile_headers(fuzz_${name} REUSE_FROM test_headers)
    file(GLOB inputs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${samples} ${PROJECT_SOURCE_DIR}/tests/data/fuzz/${name}/*)
    add_test(NAME fuzz.${name} COMMAND fuzz_${name} ${inputs})
    set_tests_properties(fuzz.${name} PROPERTIES LABELS "fuzz;quick" TIMEOUT 300)
endfunction()

fuzz_target(ptx simt_engine data/ptx/*.ptx)
fuzz_target(image simt_ptx data/ptx/*)
fuzz_target(recording simt_recording recordings/*.simt)
