simt_unit_tests(device SOURCES device_test.cpp texture_test.cpp LIBRARIES simt_device)
