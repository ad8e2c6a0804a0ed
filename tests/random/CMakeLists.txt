foreach(compiler IN ITEMS nvcc clang)
    command_test(kernels.${compiler} test_kernels ${compiler})
endforeach()
