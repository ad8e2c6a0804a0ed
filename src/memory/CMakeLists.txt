simt_layer(memory USES support)
