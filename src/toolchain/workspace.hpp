#pragma once

#include <string>
#include <string_view>

namespace simt::toolchain {

/// Whether a shell, LD_PRELOAD and nvcc's comma-separated lists would all leave `text` as it is.
bool is_plain(std::string_view text);

/// A private temporary folder with a plain path, removed with all that it holds.
class Workspace {
public:
    Workspace();
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;
    ~Workspace();

    const std::string& path() const { return path_; }

private:
    std::string path_;
};

}  // namespace simt::toolchain
