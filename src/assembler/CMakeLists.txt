simt_layer(assembler USES analysis toolchain)
