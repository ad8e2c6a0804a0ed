# The stand-ins, called from host code with no device compiler. Whole programs are in the support table and the probes.
simt_unit_tests(libraries SOURCES library_call_test.cpp LIBRARIES simt::simt simt_cufft simt_curand)
target_include_directories(libraries_tests PRIVATE ${PROJECT_SOURCE_DIR}/include/cuda_compat)

add_subdirectory(blas)
