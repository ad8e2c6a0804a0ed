simt_layer(ir USES isa ptx)
