simt_layer(backend USES timing)
