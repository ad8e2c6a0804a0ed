simt_unit_tests(engine SOURCES events_test.cpp execution_test.cpp fuzz_test.cpp nan_test.cpp random_ptx.cpp
                               scheduling_test.cpp
                LIBRARIES engine_fixture)
