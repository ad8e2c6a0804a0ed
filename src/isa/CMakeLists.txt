simt_layer(isa
    SOURCES approximate.cpp atomic.cpp bits.cpp compare.cpp control.cpp convert.cpp float.cpp float_format.cpp flow.cpp
            half.cpp integer.cpp math_library.cpp memory.cpp move.cpp table.cpp type.cpp vector_unit.cpp warp.cpp
    USES support)
target_compile_options(simt_isa PRIVATE ${SIMT_LANE_LOOP_OPTIONS})
