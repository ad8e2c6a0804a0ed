simt_layer(isa
    SOURCES approximate.cpp atomic.cpp bits.cpp compare.cpp control.cpp convert.cpp float.cpp float_format.cpp half.cpp
            integer.cpp math_library.cpp memory.cpp move.cpp table.cpp type.cpp vector_unit.cpp warp.cpp
    USES support)

# Integers wrap as a GPU's do, a multiply and an add stay two roundings, and loops over lanes become vectors.
add_library(simt_lane_loops INTERFACE)
target_compile_options(simt_lane_loops INTERFACE
    -fwrapv -fno-strict-aliasing -ffp-contract=off -fno-math-errno -fno-trapping-math
    $<$<NOT:$<CONFIG:Debug>>:-O3> $<$<CXX_COMPILER_ID:GNU>:-fno-tree-loop-distribute-patterns>)
target_link_libraries(simt_isa PRIVATE simt_lane_loops)
