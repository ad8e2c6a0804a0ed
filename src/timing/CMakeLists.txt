simt_layer(timing
    SOURCES block_trace.cpp folding.cpp gpu.cpp l1.cpp machine_code.cpp memory_system.cpp op_costs.cpp
            profiler.cpp reordering.cpp sm.cpp
    USES analysis)
