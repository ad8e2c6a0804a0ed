# A wheel is the ordinary installation, which pip unpacks into the environment's prefix. These last steps of the
# installation make it self-contained.
find_program(SIMT_PATCHELF patchelf REQUIRED)
install(CODE "
    set(patchelf [==[${SIMT_PATCHELF}]==])
    set(headers [==[${SIMT_DEPENDENCY_HEADERS}]==])
    set(notices [==[${SKBUILD_METADATA_DIR}/licenses]==])")
install(SCRIPT ${CMAKE_CURRENT_LIST_DIR}/bundle.cmake)
install(SCRIPT ${CMAKE_CURRENT_LIST_DIR}/notices.cmake)
