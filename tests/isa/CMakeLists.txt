simt_unit_tests(isa SOURCES table_test.cpp LIBRARIES simt_isa)
