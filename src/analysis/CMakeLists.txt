simt_layer(analysis
    SOURCES line_counter.cpp line_table.cpp rehearsal.cpp tracer.cpp warp_recorder.cpp wording.cpp
            check/array_bounds.cpp check/async_copies.cpp check/case_file.cpp check/checker.cpp check/kernel_facts.cpp check/meetings.cpp
            check/ordering.cpp check/origins.cpp check/race_finding.cpp check/races.cpp check/sync_graph.cpp
            check/undefined.cpp check/undefined_memory.cpp lineage/branch_region.cpp lineage/lineage.cpp
    USES engine)
