simt_unit_tests(loader SOURCES mapped_elf_test.cpp nvidia_libraries_test.cpp LIBRARIES simt_loader simt_support)

command_test(started_programs test_started_programs)
quick_tests(loader.started_programs)
foreach(compiler IN ITEMS nvcc clang)
    command_test(linking.${compiler} test_linking ${compiler})
endforeach()
