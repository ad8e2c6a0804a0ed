simt_layer(engine
    SOURCES accesses.cpp actions.cpp announcements.cpp block.cpp block_memory.cpp call_stack.cpp cluster.cpp compile.cpp
            device_printf.cpp device_runtime.cpp launch.cpp paths.cpp scheduler.cpp services.cpp step_operands.cpp
            synchronisation.cpp textures.cpp warp.cpp
    USES ir memory device)
set_source_files_properties(accesses.cpp actions.cpp announcements.cpp PROPERTIES COMPILE_OPTIONS "${SIMT_LANE_LOOP_OPTIONS}")

find_path(SIMT_XBYAK_INCLUDE_DIR xbyak/xbyak.h)
if(SIMT_XBYAK_INCLUDE_DIR AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    target_sources(simt_engine PRIVATE native/accesses.cpp native/arithmetic.cpp native/assembler.cpp native/routines.cpp)
    target_include_directories(simt_engine SYSTEM PRIVATE ${SIMT_XBYAK_INCLUDE_DIR})
else()
    message(WARNING "Without Xbyak on x86-64, simt interprets every instruction, which takes about twice as long")
    target_sources(simt_engine PRIVATE native/absent.cpp)
endif()
