simt_unit_tests(plugins SOURCES plugin_test.cpp trace_test.cpp LIBRARIES engine_fixture simt_backend simt_plugins)
