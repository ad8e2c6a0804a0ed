simt_layer(backend USES commands timing)
