option(SIMT_CUDA_BACKEND "Build the backend that runs on a real GPU, if the CUDA toolkit is found" ON)

# Only the driver's header is needed: the driver itself is loaded when a GPU is asked for.
if(SIMT_CUDA_BACKEND)
    find_package(CUDAToolkit 12.0 QUIET)
endif()
if(SIMT_CUDA_BACKEND AND CUDAToolkit_FOUND)
    simt_layer(cuda
        SOURCES completions.cpp driver.cpp gpu_backend.cpp gpu_memory.cpp gpu_module.cpp gpu_streams.cpp launches.cpp
        USES compare recording
        LIBRARIES ${CMAKE_DL_LIBS})
    target_include_directories(simt_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
    set(SIMT_DRIVER_INCLUDE_DIRS "${CUDAToolkit_INCLUDE_DIRS}" CACHE INTERNAL "")
else()
    message(STATUS "simt: building without the CUDA backend; recordings can still be compared")
    simt_layer(cuda SOURCES absent.cpp USES compare)
    set(SIMT_DRIVER_INCLUDE_DIRS "" CACHE INTERNAL "")
endif()
