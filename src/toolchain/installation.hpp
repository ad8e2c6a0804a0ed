#pragma once

#include <string>

namespace simt::toolchain {

/// Where simt's own files are.
struct Installation {
    std::string include_dir;  ///< Holds simt/ and cuda_compat/.
    std::string library_dir;

    std::string library() const { return library_dir + "/libsimt.so"; }

    /// include/ and lib/ beside the running program's bin/, as in both a build tree and an installed one.
    static Installation of_this_program();
};

}  // namespace simt::toolchain
