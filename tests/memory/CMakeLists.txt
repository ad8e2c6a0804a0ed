simt_unit_tests(memory SOURCES address_space_test.cpp LIBRARIES simt_memory)
