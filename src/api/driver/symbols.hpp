// The symbols of libcuda.so.1. A function has one for each of its versions and, if it uses a stream, default streams.
#pragma once

#include <string>
#include <string_view>

namespace simt::driver {

/// The name as the program wrote it: cuMemcpyHtoD for cuMemcpyHtoD_v2_ptds.
inline std::string_view function_name(std::string_view symbol) { return symbol.substr(0, symbol.find('_')); }

struct EntryPoint {
    void* address = nullptr;
    bool is_known = false;  ///< The function exists, though perhaps only in a later version of CUDA.
};

/// The form of a function that was the latest in a version of CUDA, such as 12040 for 12.4.
EntryPoint find_entry_point(std::string_view function, int version, bool per_thread_default_stream);

std::string unsupported_message(std::string_view symbol);
/// Reports a call of a function that simt does not have, and returns its CUresult.
int refuse_symbol(const char* symbol) noexcept;

}  // namespace simt::driver
