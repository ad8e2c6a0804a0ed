simt_unit_tests(compare SOURCES recording_test.cpp verdict_test.cpp LIBRARIES simt_recording)
target_compile_definitions(compare_tests PRIVATE SIMT_RECORDINGS="${PROJECT_SOURCE_DIR}/tests/recordings")

command_test(recordings test_recordings)
command_test(no_gpu test_no_gpu)
command_test(gpu test_gpu nvcc)
