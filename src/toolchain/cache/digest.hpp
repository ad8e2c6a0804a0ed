#pragma once

#include <string>
#include <string_view>

namespace simt::toolchain {

/// A 128-bit hash of a sequence of strings.
class Digest {
public:
    Digest& add(std::string_view part);
    /// Adds the program's path, size and modification time. These detect a replaced program without our reading it.
    Digest& add_program(const std::string& path);

    /// 32 hexadecimal digits.
    std::string text() const;

private:
    std::string part_hashes_;
};

}  // namespace simt::toolchain
