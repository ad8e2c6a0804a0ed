simt_unit_tests(toolchain SOURCES cache_test.cpp flags_test.cpp amendments_test.cpp LIBRARIES simt_toolchain)
