simt_layer(analysis SOURCES line_counter.cpp line_table.cpp tracer.cpp warp_recorder.cpp USES engine)
