# An ordinary CUDA project, which knows nothing of simt.
cmake_minimum_required(VERSION 3.18)
project(course LANGUAGES CXX CUDA)
set(CMAKE_CUDA_ARCHITECTURES 35 70)
find_package(CUDAToolkit REQUIRED)

add_library(store STATIC store.cu)
set_target_properties(store PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

enable_testing()
add_subdirectory(tests)
