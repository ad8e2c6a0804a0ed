simt_layer(support LIBRARIES spdlog::spdlog Threads::Threads)
target_link_libraries(simt_support PUBLIC fmt::fmt)
