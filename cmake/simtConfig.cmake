include(${CMAKE_CURRENT_LIST_DIR}/simtTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/SimtAddExecutable.cmake)
