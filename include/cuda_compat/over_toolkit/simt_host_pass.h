// nvcc's last pass compiles preprocessed text, which has our cudaDeviceProp, and includes the toolkit's driver_types.h
// once more. This macro renames the first cudaDeviceProp that the compiler meets, which is that header's, and then
// goes.
#pragma GCC system_header

#pragma push_macro("cudaDeviceProp")
#define cudaDeviceProp _Pragma("pop_macro(\"cudaDeviceProp\")") __simt_toolkit_device_properties
