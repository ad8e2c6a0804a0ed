simt_layer(backend SOURCES explain.cpp simulated_kernel.cpp simulated_module.cpp simulator.cpp work_queue.cpp USES analysis)

add_subdirectory(compare)
add_subdirectory(recording)
add_subdirectory(cuda)
