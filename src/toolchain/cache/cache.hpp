#pragma once

#include <optional>
#include <string>

#include "support/types.hpp"

namespace simt::toolchain {

/// A folder of values by key that any number of processes may share. A value comes back whole or not at all, and a
/// cache that cannot be written merely stays empty.
class Cache {
public:
    static constexpr u64 kDefaultCapacity = u64{1} << 30;

    /// Beyond `capacity` bytes, the values that were used longest ago go.
    explicit Cache(std::string folder, u64 capacity = kDefaultCapacity);

    /// SIMT_CACHE_DIR, or else `simt` in the user's cache folder. Empty if there is no such place.
    static std::string default_folder();

    /// `key` is a Digest's text.
    std::optional<std::string> load(const std::string& key) const;
    void store(const std::string& key, const std::string& value) const;

private:
    std::string path_of(const std::string& key) const;
    void trim() const;

    std::string folder_;
    u64 capacity_;
};

}  // namespace simt::toolchain
