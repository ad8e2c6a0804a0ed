#pragma once

#include <optional>
#include <string>

#include "support/types.hpp"

namespace simt::toolchain {

/// The build cache: a key-value store in a folder, which any number of processes may share. A damaged entry is a miss,
/// and a folder that cannot be written is not an error.
class Cache {
public:
    static constexpr u64 kDefaultCapacity = u64{1} << 30;

    /// When the entries exceed `capacity` bytes, the least recently used are evicted.
    explicit Cache(std::string folder, u64 capacity = kDefaultCapacity);

    /// SIMT_CACHE_DIR, or else `simt` in the user's cache folder. Empty if the environment names neither.
    static std::string default_folder();

    /// `key` is a Digest's text.
    std::optional<std::string> load(const std::string& key) const;
    void store(const std::string& key, const std::string& value) const;

private:
    std::string path_of(const std::string& key) const;
    void evict() const;

    std::string folder_;
    u64 capacity_;
};

}  // namespace simt::toolchain
