# Today's build against the interface of each earlier release, which tests/data/released holds.
command_test(interface test_interface)
quick_tests(compatibility.interface)
foreach(compiler IN ITEMS nvcc clang)
    command_test(programs.${compiler} test_programs ${compiler})
endforeach()
