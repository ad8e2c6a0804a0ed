simt_layer(memory SOURCES address_space.cpp describe.cpp mapping.cpp USES support)
