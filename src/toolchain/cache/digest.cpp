#include "toolchain/cache/digest.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <xxhash.h>

namespace simt::toolchain {

Digest& Digest::add(std::string_view part) {
    const XXH128_hash_t hash = XXH3_128bits(part.data(), part.size());
    part_hashes_.append(reinterpret_cast<const char*>(&hash), sizeof hash);
    return *this;
}

Digest& Digest::add_program(const std::string& path) {
    struct stat status {};
    stat(path.c_str(), &status);
    return add(path).add(fmt::format("{} {} {}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec));
}

std::string Digest::text() const {
    const XXH128_hash_t hash = XXH3_128bits(part_hashes_.data(), part_hashes_.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace simt::toolchain
