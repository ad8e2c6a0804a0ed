# `simt trace`, on whole programs.
foreach(compiler IN ITEMS nvcc clang)
    command_test(counts.${compiler} test_counts ${compiler})
endforeach()
command_test(hardware test_hardware)
command_test(report test_report)
command_test(tutorial test_tutorial nvcc)
