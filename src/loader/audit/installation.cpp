#include "loader/audit/installation.hpp"

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "loader/nvidia_libraries.hpp"

namespace simt::loader {
namespace {

char library_folder[PATH_MAX];

// LD_AUDIT names a symbolic link, which may be gone by the time that a background process first uses CUDA.
[[gnu::constructor]] void find_library_folder() {
    Dl_info loader;
    if (dladdr(library_folder, &loader) == 0 || realpath(loader.dli_fname, library_folder) == nullptr) return;
    library_folder[std::strlen(library_folder) - file_name(library_folder).size()] = '\0';
}

}  // namespace

InstalledFile::InstalledFile(std::string_view name, const char* subfolder) {
    const int length = std::snprintf(path_, sizeof path_, "%s%s%.*s", library_folder, subfolder,
                                     static_cast<int>(name.size()), name.data());
    if (length >= PATH_MAX) path_[0] = '\0';
}

}  // namespace simt::loader
