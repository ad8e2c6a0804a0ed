command_test(loading test_loading)
quick_tests(images.loading)
command_test(compilers test_compilers nvcc)
