simt_layer(support SOURCES log.cpp text.cpp LIBRARIES spdlog::spdlog)
