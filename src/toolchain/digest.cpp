#include "toolchain/digest.hpp"

#include <sys/stat.h>
#include <xxhash.h>

#include <iomanip>

#include "support/text.hpp"

namespace simt::toolchain {

Digest& Digest::add(std::string_view part) {
    const XXH128_hash_t hash = XXH3_128bits(part.data(), part.size());
    part_hashes_.append(reinterpret_cast<const char*>(&hash), sizeof hash);
    return *this;
}

Digest& Digest::add_program(const std::string& path) {
    struct stat status {};
    stat(path.c_str(), &status);
    return add(path).add(concat(status.st_size, ' ', status.st_mtim.tv_sec, ' ', status.st_mtim.tv_nsec));
}

std::string Digest::text() const {
    const XXH128_hash_t hash = XXH3_128bits(part_hashes_.data(), part_hashes_.size());
    return concat(std::hex, std::setfill('0'), std::setw(16), hash.high64, std::setw(16), hash.low64);
}

}  // namespace simt::toolchain
