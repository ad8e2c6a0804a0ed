simt_layer(results USES support)
