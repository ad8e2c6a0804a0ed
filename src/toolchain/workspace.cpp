#include "toolchain/workspace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "support/failure.hpp"
#include "toolchain/launch/process.hpp"

namespace simt::toolchain {

bool is_shell_safe(std::string_view text) {
    return std::all_of(text.begin(), text.end(), [](unsigned char c) {
        return std::isalnum(c) != 0 || std::string_view("/._-+").find(static_cast<char>(c)) != std::string_view::npos;
    });
}

Workspace::Workspace() {
    for (const std::string& parent : {environment_value("TMPDIR"), std::string("/tmp")}) {
        if (!parent.starts_with('/') || !is_shell_safe(parent)) continue;
        path_ = std::filesystem::path(parent + "/simt-XXXXXX").lexically_normal();
        if (mkdtemp(path_.data()) != nullptr) return;
    }
    throw Failure(Failure::Kind::System,
                  fmt::format("cannot make a temporary folder in /tmp: {}", std::strerror(errno)));
}

Workspace::~Workspace() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

}  // namespace simt::toolchain
