command_test(behaviour test_blas)
