#include "ptx/fat_binary.hpp"

#include <fmt/core.h>
#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <optional>

#include "ptx/link.hpp"
#include "support/failure.hpp"
#include "support/relocatable.hpp"
#include "support/text.hpp"

namespace simt::ptx {
namespace {

using Bytes = std::span<const std::byte>;

struct Wrapper {
    static constexpr u32 kMagic = 0x466243b1;
    static constexpr u32 kLinkedVersion = 2;
    u32 magic;
    u32 version;
    const std::byte* image;
    /// After device linking by nvcc, this is a null-terminated array of the input images. Otherwise it is null or a
    /// name.
    const void* extra;
};

struct FileHeader {
    static constexpr u32 kMagic = 0xba55ed50;
    u32 magic;
    u16 version;
    u16 header_size;
    u64 entries_size;
};

struct EntryHeader {
    static constexpr u16 kPtx = 1;
    static constexpr u64 kLz4 = 0x2000;
    static constexpr u64 kZstd = 0x8000;
    u16 kind;
    u16 version;
    u32 header_size;
    u64 padded_size;
    u32 compressed_size;
    u32 options_offset;
    u32 code_version;
    u32 target;
    u32 name_offset;
    u32 name_size;
    u64 flags;
    u64 reserved;
    u64 uncompressed_size;
};
static_assert(sizeof(FileHeader) == 16 && sizeof(EntryHeader) == 64);

struct Entry {
    EntryHeader header;
    Bytes payload;
};

/// Keeps a damaged size field from exhausting the host's memory. The largest real modules are tens of megabytes.
constexpr u64 kMaxPtxBytes = u64{1} << 30;
constexpr u64 kMaxLz4Ratio = 255;

[[noreturn]] void fail_damaged(std::string_view reason) {
    throw Failure(Failure::Kind::InvalidPtx, fmt::format("the program's device code is damaged: {}", reason));
}

[[noreturn]] void fail_without_ptx() {
    throw Failure(Failure::Kind::Unsupported,
                  "the program holds GPU machine code but no PTX, which is what simt runs; "
                  "build it with -gencode arch=compute_90,code=compute_90 (or -arch=sm_90)");
}

Bytes slice(Bytes bytes, u64 offset, u64 size) {
    if (offset > bytes.size() || size > bytes.size() - offset) fail_damaged("its fat binary is cut short");
    return bytes.subspan(offset, size);
}

template <class T>
T read(Bytes bytes) {
    T value;
    std::memcpy(&value, slice(bytes, 0, sizeof(T)).data(), sizeof(T));
    return value;
}

std::string_view as_text(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

bool is_fat_binary(Bytes image) { return image.size() >= sizeof(u32) && read<u32>(image) == FileHeader::kMagic; }

bool is_better_target(u32 candidate, u32 best, u32 max_target) {
    return best > max_target ? candidate < best : candidate > best && candidate <= max_target;
}

Entry choose_entry(Bytes image, u32 max_target) {
    const auto file = read<FileHeader>(image);
    std::optional<Entry> best;
    for (Bytes rest = slice(image, file.header_size, file.entries_size); !rest.empty();) {
        const auto header = read<EntryHeader>(rest);
        if (header.header_size < sizeof(EntryHeader)) fail_damaged("an entry of its fat binary has no header");
        const Bytes payload = slice(rest, header.header_size, header.padded_size);
        if (header.kind == EntryHeader::kPtx &&
            (!best || is_better_target(header.target, best->header.target, max_target))) {
            best = Entry{header, payload};
        }
        rest = rest.subspan(header.header_size + payload.size());
    }
    if (!best) fail_without_ptx();
    return *best;
}

std::string decompress_zstd(Bytes packed, u64 size) {
    const u64 stated = ZSTD_getFrameContentSize(packed.data(), packed.size());
    if (stated != size && stated != ZSTD_CONTENTSIZE_UNKNOWN) fail_damaged("its PTX has the wrong size");
    std::string text(size, '\0');
    if (ZSTD_decompress(text.data(), text.size(), packed.data(), packed.size()) != size) {
        fail_damaged("its PTX is not valid zstd data");
    }
    return text;
}

std::string decompress_lz4(Bytes packed, u64 size) {
    if (size > packed.size() * kMaxLz4Ratio) fail_damaged("its PTX has the wrong size");
    std::string text(size, '\0');
    const int capacity = static_cast<int>(size);
    if (LZ4_decompress_safe(as_text(packed).data(), text.data(), static_cast<int>(packed.size()), capacity) !=
        capacity) {
        fail_damaged("its PTX is not valid LZ4 data");
    }
    return text;
}

std::string unpack(const Entry& entry) {
    const EntryHeader& header = entry.header;
    if (header.compressed_size == 0) return std::string(as_text(entry.payload));
    if (std::max<u64>(header.uncompressed_size, header.compressed_size) > kMaxPtxBytes) {
        throw Failure(Failure::Kind::Unsupported, fmt::format("the program's PTX is larger than simt's limit of {}",
                                                              counted(kMaxPtxBytes, "byte")));
    }
    const Bytes packed = slice(entry.payload, 0, header.compressed_size);
    if ((header.flags & EntryHeader::kZstd) != 0) return decompress_zstd(packed, header.uncompressed_size);
    if ((header.flags & EntryHeader::kLz4) != 0) return decompress_lz4(packed, header.uncompressed_size);
    throw Failure(Failure::Kind::Unsupported,
                  "the program's PTX is compressed in a way that simt does not know; build it with --no-compress");
}

Wrapper read_wrapper(const void* wrapper) {
    return read<Wrapper>({static_cast<const std::byte*>(wrapper), sizeof(Wrapper)});
}

Bytes image_at(const std::byte* image) {
    // The image may be PTX text of under four bytes, so do not read past a zero byte. A fat binary's magic number has
    // none.
    const char* const text = reinterpret_cast<const char*>(image);
    if (!is_fat_binary({image, strnlen(text, sizeof(u32))})) return {image, std::strlen(text)};
    const auto file = read<FileHeader>({image, sizeof(FileHeader)});
    return {image, file.header_size + file.entries_size};
}

}  // namespace

std::string extract_ptx(Bytes image, u32 max_target) {
    if (as_text(image).starts_with("\177ELF")) fail_without_ptx();
    std::string text = is_fat_binary(image) ? unpack(choose_entry(image, max_target)) : std::string(as_text(image));
    text.resize(std::min(text.find('\0'), text.size()));
    if (text.find(".version") == std::string::npos) fail_damaged("it is neither a fat binary nor PTX");
    return text;
}

std::string registered_ptx(const void* wrapper, u32 max_target) {
    const Wrapper fields = read_wrapper(wrapper);
    if (fields.magic != Wrapper::kMagic || fields.image == nullptr) fail_damaged("it has no fat binary wrapper");
    const auto* images = static_cast<const std::byte* const*>(fields.extra);
    if (fields.version != Wrapper::kLinkedVersion || images == nullptr || *images == nullptr) {
        return extract_ptx(image_at(fields.image), max_target);
    }
    // nvcc's linked image has only SASS, so link the PTX of its inputs. Their private names are already unique.
    std::vector<std::string> units;
    for (; *images != nullptr; ++images) units.push_back(extract_ptx(image_at(*images), max_target));
    return link(units).text;
}

bool awaits_linking(const void* wrapper) {
    const Wrapper fields = read_wrapper(wrapper);
    return fields.magic == Wrapper::kMagic && fields.version != Wrapper::kLinkedVersion && fields.extra != nullptr &&
           static_cast<const char*>(fields.extra) == kRelocatableMark;
}

}  // namespace simt::ptx
