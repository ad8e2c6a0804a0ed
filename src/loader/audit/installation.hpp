#pragma once

#include <climits>
#include <string_view>

namespace simt::loader {

/// The path of a file in the folder of simt's libraries, which is the one that holds the loader.
class InstalledFile {
public:
    explicit InstalledFile(std::string_view name, const char* subfolder = "");

    const char* path() const { return path_; }

private:
    char path_[PATH_MAX];
};

}  // namespace simt::loader
