#pragma once

#include <string>
#include <string_view>

namespace simt::toolchain {

/// Whether a shell, LD_PRELOAD and nvcc's comma-separated lists would all leave `text` as it is.
bool is_shell_safe(std::string_view text);

/// A private temporary folder with a shell-safe path. The destructor removes it and its contents.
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
