# The name simt_runtime belongs to libsimt.so, which src/api makes from this layer.
simt_layer(runtime_core USES backend plugins report LIBRARIES simt_gpu simt_ptx ${CMAKE_DL_LIBS} Threads::Threads)
