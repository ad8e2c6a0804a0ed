simt_layer(timing USES analysis assembler)
