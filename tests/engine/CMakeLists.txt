simt_unit_tests(engine SOURCES execution_test.cpp LIBRARIES engine_fixture)
