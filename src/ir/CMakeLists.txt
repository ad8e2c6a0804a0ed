simt_layer(ir
    SOURCES arrays.cpp control_flow.cpp declarations.cpp decode.cpp find_rejoin_points.cpp invariants.cpp linker.cpp
            lower.cpp module.cpp operands.cpp print.cpp promote_call_parameters.cpp provenance.cpp scopes.cpp slots.cpp
            source.cpp special_registers.cpp verify.cpp
            indexing.cpp parts.cpp async_parts.cpp matrix_parts.cpp texture_parts.cpp
    USES isa ptx)
