# cuBLAS and cuBLASLt. OpenBLAS is loaded at the first computation: see openblas.cpp.
simt_stand_in(cublas LIBRARIES simt_isa fmt::fmt ${CMAKE_DL_LIBS})
# These hundreds of functions only pass their arguments on.
simt_source_options(-Og entry_points.cpp)
