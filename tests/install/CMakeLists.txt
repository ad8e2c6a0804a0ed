foreach(compiler IN ITEMS nvcc clang)
    command_test(tree.${compiler} test_install ${compiler})
    # These tests cannot run in parallel, because installing writes a list of files into the build folder.
    set_tests_properties(install.tree.${compiler} PROPERTIES RESOURCE_LOCK install)
endforeach()
