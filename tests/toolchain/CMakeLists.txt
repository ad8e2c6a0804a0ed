simt_unit_tests(toolchain SOURCES cache_test.cpp flags_test.cpp launch_brackets_test.cpp LIBRARIES simt_toolchain)
