simt_layer(backend
    SOURCES device_time.cpp explain.cpp simulated_kernel.cpp simulated_launch.cpp simulated_module.cpp simulator.cpp work_queue.cpp
    USES timing toolchain)

add_subdirectory(compare)
add_subdirectory(recording)
add_subdirectory(cuda)
