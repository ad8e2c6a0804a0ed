# The Python package. The command finds it in lib/, in the build tree as in an installed one.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/simt)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/lib/simt/python SYMBOLIC)
install(DIRECTORY simt pytest_simt DESTINATION lib/simt/python USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
