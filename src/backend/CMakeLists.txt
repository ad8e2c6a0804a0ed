simt_layer(commands EXCLUDE / USES memory results)

add_subdirectory(sim)
add_subdirectory(compare)
add_subdirectory(recording)
add_subdirectory(gpu)
