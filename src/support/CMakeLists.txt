find_path(SIMT_LIBDW_INCLUDE_DIR elfutils/libdw.h REQUIRED)
find_library(SIMT_LIBDW dw REQUIRED)

simt_layer(support LIBRARIES spdlog::spdlog Threads::Threads ${SIMT_LIBDW} ${CMAKE_DL_LIBS})
target_include_directories(simt_support SYSTEM PRIVATE ${SIMT_LIBDW_INCLUDE_DIR})
target_link_libraries(simt_support PUBLIC fmt::fmt)
