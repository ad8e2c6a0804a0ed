simt_layer(support SOURCES files.cpp log.cpp text.cpp LIBRARIES spdlog::spdlog)
