# The `simt` command and simt_add_executable(), used as people use them.

command_test(usage test_usage)
quick_tests(cli.usage)
command_test(run test_run)
command_test(faults test_faults)
command_test(prebuilt test_prebuilt nvcc)
foreach(compiler IN ITEMS nvcc clang)
    command_test(build.${compiler} test_build ${compiler})
    command_test(cc.${compiler} test_cc ${compiler})
    command_test(cmake.${compiler} test_cmake ${compiler})
endforeach()
command_test(limits.nvcc test_limits nvcc)
command_test(limits.clang test_limits clang)
