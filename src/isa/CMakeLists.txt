simt_layer(isa
    SOURCES approximate.cpp async.cpp atomic.cpp bits.cpp compare.cpp control.cpp convert.cpp float.cpp float_format.cpp flow.cpp
            half.cpp integer.cpp math_library.cpp matrix.cpp memory.cpp move.cpp services.cpp table.cpp
            tensor_core.cpp type.cpp vector_unit.cpp warp.cpp
    USES support)
target_compile_options(simt_isa PRIVATE ${SIMT_LANE_LOOP_OPTIONS})
# Without it, gcc does not vectorise trunc().
set_source_files_properties(tensor_core.cpp PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
