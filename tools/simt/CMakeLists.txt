find_package(CLI11 REQUIRED)

add_executable(simt_command build.cpp cc.cpp devices.cpp main.cpp recordings.cpp run.cpp)
add_executable(simt::command ALIAS simt_command)
set_target_properties(simt_command PROPERTIES OUTPUT_NAME simt)
target_compile_definitions(simt_command PRIVATE SIMT_VERSION="${PROJECT_VERSION}")
target_link_libraries(simt_command PRIVATE simt_cuda simt_recording simt_device simt_report simt_toolchain CLI11::CLI11)
# CLI11 runs once, and takes far longer to optimise than to run.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

# The command looks for include/ and lib/ beside its own bin/, in the build tree as in an installed one.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
install(TARGETS simt_command EXPORT simt DESTINATION bin)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION include)
