# Python under simt. The tests labelled `frameworks` need the packages that `tools/test --frameworks` installs.

command_test(startup test_startup)
command_test(adapters test_adapters)
command_test(reports test_reports)
quick_tests(python.reports python.startup python.adapters)

# framework_test(NAME MODULE): a test module that uses frameworks.py.
function(framework_test name module)
    command_test(${name} ${module})
    set_property(TEST python.${name} APPEND PROPERTY LABELS frameworks)
endfunction()

framework_test(torch test_torch)
framework_test(triton test_triton)

# Each of these scripts in tests/data/python must print what an H100 printed, under `run` and `check`.
set(scripts
    torch_load_inline
)
foreach(script IN LISTS scripts)
    framework_test(${script} test_conformance)
    set_property(TEST python.${script} APPEND PROPERTY ENVIRONMENT SCRIPT=${script})
endforeach()
