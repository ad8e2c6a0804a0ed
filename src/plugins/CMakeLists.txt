simt_layer(plugins USES analysis timing report)
