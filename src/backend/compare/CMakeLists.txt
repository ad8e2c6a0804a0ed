simt_layer(compare USES backend)
