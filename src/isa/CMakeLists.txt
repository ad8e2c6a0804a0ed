simt_layer(isa OPTIONS ${SIMT_LANE_LOOP_OPTIONS} USES support)
