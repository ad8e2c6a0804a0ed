command_test(behaviour test_blas)
foreach(probe IN ITEMS blas_routines blas_corners blas_lt_cases)
    probe_test(${probe})
endforeach()
