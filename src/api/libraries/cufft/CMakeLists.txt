find_path(SIMT_KISSFFT_INCLUDE_DIR kissfft/kissfft.hh REQUIRED)
simt_stand_in(cufft LIBRARIES simt_isa)
target_include_directories(simt_cufft SYSTEM PRIVATE ${SIMT_KISSFFT_INCLUDE_DIR})
