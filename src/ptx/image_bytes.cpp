#include "ptx/image_bytes.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>

#include "support/text.hpp"

namespace simt::ptx {

void fail_damaged(std::string_view reason) {
    throw DamagedImage(fmt::format("the program's device code is damaged: {}", reason));
}

void require_supported_size(u64 bytes) {
    if (bytes <= kMaxImageBytes) return;
    throw Failure(Failure::Kind::Unsupported,
                  fmt::format("the program's PTX is larger than simt's limit of {}", counted(kMaxImageBytes, "byte")));
}

std::string_view slice(std::string_view bytes, u64 offset, u64 size) {
    if (offset > bytes.size() || size > bytes.size() - offset)
        throw TruncatedImage(std::max({offset + size, offset, size}));
    return bytes.substr(offset, size);
}

std::string reserve_text(u64 size) {
    constexpr u64 kHugePage = 2 << 20;
    require_supported_size(size);
    std::string text;
    text.reserve(size);
    if (size >= 2 * kHugePage) {
        const u64 begin = align_up(std::bit_cast<u64>(text.data()), kHugePage);
        madvise(std::bit_cast<void*>(begin), (size / kHugePage - 1) * kHugePage, MADV_HUGEPAGE);
    }
    return text;
}

std::string copy_text(std::string_view text) {
    std::string copy = reserve_text(text.size());
    copy.append(text);
    return copy;
}

}  // namespace simt::ptx
