// Reads the binary formats that hold device code, none of whose offsets or sizes can be trusted.
#pragma once

#include <cstring>
#include <string>
#include <string_view>

#include "support/failure.hpp"
#include "support/types.hpp"

namespace simt::ptx {

/// Thrown for bytes that no GPU would load either.
class DamagedImage : public Failure {
public:
    explicit DamagedImage(const std::string& message) : Failure(Kind::InvalidPtx, message) {}
};

/// Thrown when a read passes the end of the bytes, so that a caller who does not know their size can offer more.
class TruncatedImage : public DamagedImage {
public:
    explicit TruncatedImage(u64 end)
        : DamagedImage("the program's device code is damaged: it is cut short"), end_(end) {}

    /// Where the read would have ended.
    u64 end() const { return end_; }

private:
    u64 end_;
};

/// Keeps a damaged size field from exhausting the host's memory. The largest real modules are tens of megabytes.
inline constexpr u64 kMaxImageBytes = u64{1} << 30;

[[noreturn]] void fail_damaged(std::string_view reason);
void require_supported_size(u64 bytes);

std::string_view slice(std::string_view bytes, u64 offset, u64 size);

template <class T>
T read(std::string_view bytes, u64 offset = 0) {
    T value;
    std::memcpy(&value, slice(bytes, offset, sizeof(T)).data(), sizeof(T));
    return value;
}

// Both ask for huge pages, since page faults would otherwise be most of the time that a large module takes to load.
std::string reserve_text(u64 size);
std::string copy_text(std::string_view text);

}  // namespace simt::ptx
