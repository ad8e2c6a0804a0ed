simt_layer(support SOURCES files.cpp library_path.cpp log.cpp text.cpp thread.cpp trace.cpp LIBRARIES spdlog::spdlog Threads::Threads)
