add_executable(fill fill.cu main.cpp)
set_target_properties(fill PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_compile_options(fill PRIVATE -Wall)
target_link_libraries(fill PRIVATE store CUDA::cudart)

add_test(NAME passes COMMAND fill "two words")
add_test(faults fill null)
