# `simt check`, on whole programs.
foreach(compiler IN ITEMS nvcc clang)
    command_test(faults.${compiler} test_faults ${compiler})
    command_test(rules.${compiler} test_rules ${compiler})
endforeach()
# `clang` is the newest one there is, and the oldest optimises differently.
command_test(rules.clang14 test_rules clang++-14)
command_test(random_races test_random_races)
