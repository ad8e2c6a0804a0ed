simt_unit_tests(device SOURCES device_test.cpp LIBRARIES simt_device)
