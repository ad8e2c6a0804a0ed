// nvcc's last pass compiles preprocessed text that already defines simt's cudaDeviceProp, but first includes the
// toolkit's driver_types.h again. To avoid a second definition, this macro renames the first cudaDeviceProp that the
// compiler sees, which is the toolkit's, and then undefines itself.
#pragma GCC system_header

#pragma push_macro("cudaDeviceProp")
#define cudaDeviceProp _Pragma("pop_macro(\"cudaDeviceProp\")") __simt_toolkit_device_properties
