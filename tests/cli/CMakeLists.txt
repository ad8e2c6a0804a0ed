# The `simt` command and simt_add_executable(), used as people use them.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

# command_test(NAME MODULE [COMPILER]): a Python test module, with SIMT_COMPILER set.
function(command_test name module)
    add_test(NAME cli.${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${module}.py)
    set(environment SIMT=$<TARGET_FILE:simt_command> SIMT_COMPILER=${ARGN} CMAKE=${CMAKE_COMMAND})
    set_tests_properties(cli.${name} PROPERTIES LABELS "cli;${ARGN}" ENVIRONMENT "${environment}"
                                                SKIP_RETURN_CODE 77 TIMEOUT 300)
endfunction()

command_test(usage test_usage)
command_test(run test_run)
command_test(faults test_faults)
command_test(prebuilt test_prebuilt nvcc)
foreach(compiler IN ITEMS nvcc clang)
    command_test(build.${compiler} test_build ${compiler})
    command_test(cmake.${compiler} test_cmake ${compiler})
endforeach()
