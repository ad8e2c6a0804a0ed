simt_unit_tests(timing SOURCES timing_test.cpp LIBRARIES engine_fixture simt_timing)
