foreach(compiler IN ITEMS nvcc clang)
    command_test(tree.${compiler} test_install ${compiler})
    # These tests cannot run in parallel, because installing writes a list of files into the build folder.
    set_tests_properties(install.tree.${compiler} PROPERTIES RESOURCE_LOCK install)
endforeach()

command_test(packaged_compiler test_packaged_compiler)
quick_tests(install.packaged_compiler)

# The wheel is built with this build's settings, so that ccache has all its objects.
command_test(wheel test_wheel)
file(RELATIVE_PATH build_dir ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
set_property(TEST install.wheel APPEND PROPERTY LABELS frameworks)
set_property(TEST install.wheel APPEND PROPERTY ENVIRONMENT CXX=${CMAKE_CXX_COMPILER} SKBUILD_BUILD_DIR=${build_dir}
             SKBUILD_CMAKE_DEFINE=SIMT_WARNINGS_AS_ERRORS=${SIMT_WARNINGS_AS_ERRORS})
