#pragma once

#include <string>

namespace simt::toolchain {

/// Where simt's own files are.
struct Installation {
    std::string include_dir;  ///< Holds simt/ and cuda_compat/.
    std::string library_dir;

    std::string library() const { return library_dir + "/libsimt.so"; }
    std::string loader() const { return library_dir + "/libsimt_loader.so"; }
    /// Holds the libraries that have the file names of NVIDIA's, and forward to simt's.
    std::string forwarder_dir() const { return library_dir + "/simt"; }
    std::string python_package() const { return library_dir + "/simt/python/simt"; }

    /// Finds include/ and lib/ beside the running program's bin/. The build tree has the same layout as an
    /// installation.
    static Installation of_this_program();
};

}  // namespace simt::toolchain
