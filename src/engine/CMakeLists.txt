simt_layer(engine
    SOURCES accesses.cpp actions.cpp announcements.cpp block.cpp block_memory.cpp call_stack.cpp cluster.cpp compile.cpp
            device_printf.cpp device_runtime.cpp launch.cpp paths.cpp scheduler.cpp services.cpp step_operands.cpp
            synchronisation.cpp textures.cpp warp.cpp
    USES ir memory device)
set_source_files_properties(accesses.cpp actions.cpp announcements.cpp PROPERTIES COMPILE_OPTIONS "${SIMT_LANE_LOOP_OPTIONS}")
