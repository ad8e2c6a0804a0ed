#include "toolchain/installation.hpp"

#include <filesystem>

namespace simt::toolchain {

Installation Installation::of_this_program() {
    namespace fs = std::filesystem;
    const fs::path prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
    return {fs::weakly_canonical(prefix / "include"), prefix / "lib"};
}

}  // namespace simt::toolchain
