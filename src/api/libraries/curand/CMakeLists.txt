find_path(SIMT_RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
simt_stand_in(curand)
target_include_directories(simt_curand SYSTEM PRIVATE ${SIMT_RANDOM123_INCLUDE_DIR})
