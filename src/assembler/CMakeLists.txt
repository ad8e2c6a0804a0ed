simt_layer(assembler USES ir device toolchain)
