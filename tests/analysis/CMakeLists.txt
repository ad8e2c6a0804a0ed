simt_unit_tests(analysis SOURCES check_test.cpp tracking_test.cpp LIBRARIES engine_fixture simt_analysis)
