simt_layer(options USES results)
