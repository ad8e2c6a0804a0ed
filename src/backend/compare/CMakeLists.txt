simt_layer(compare SOURCES captured_launch.cpp comparer.cpp differences.cpp elements.cpp mirror.cpp USES backend)
