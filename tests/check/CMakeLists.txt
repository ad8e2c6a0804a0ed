# `simt check`, on whole programs.
foreach(compiler IN ITEMS nvcc clang)
    command_test(faults.${compiler} test_faults ${compiler})
    command_test(rules.${compiler} test_rules ${compiler})
endforeach()
command_test(random_races test_random_races)
