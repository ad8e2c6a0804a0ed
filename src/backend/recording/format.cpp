#include "backend/recording/format.hpp"

#include <xxhash.h>
#include <zstd.h>

#include <bit>
#include <cstring>

namespace simt::backend::recording {
namespace {

static_assert(std::endian::native == std::endian::little, "headers are written as they lie in memory");

Id canonical(XXH128_hash_t hash) {
    XXH128_canonical_t bytes;
    XXH128_canonicalFromHash(&bytes, hash);
    return std::bit_cast<Id>(bytes);
}

template <class T>
std::string raw(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace

Id id_of(std::string_view bytes) { return canonical(XXH3_128bits(bytes.data(), bytes.size())); }

IncrementalHash::IncrementalHash() : state_(XXH3_createState(), XXH3_freeState) {
    if (XXH3_128bits_reset(state_.get()) != XXH_OK) throw std::bad_alloc();
}

void IncrementalHash::add(std::string_view bytes) { XXH3_128bits_update(state_.get(), bytes.data(), bytes.size()); }

Id IncrementalHash::id() const { return canonical(XXH3_128bits_digest(state_.get())); }

void Record::unpack(char* to) const {
    const std::string_view packed = bytes.substr(sizeof header);
    if (ZSTD_decompress(to, header.size, packed.data(), packed.size()) != header.size ||
        id_of({to, header.size}) != header.id) {
        throw CorruptData("a record does not match its checksum");
    }
}

std::string file_header() { return std::string(kMagic) + raw(kVersion); }

std::string make_record(RecordKind kind, const Id& id, std::string_view bytes) {
    std::string packed(ZSTD_compressBound(bytes.size()), '\0');
    const std::size_t size =
        ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), ZSTD_CLEVEL_DEFAULT);
    if (ZSTD_isError(size) != 0) throw std::bad_alloc();  // The buffer is large enough, so only memory can run out.
    return raw(RecordHeader{kind, static_cast<u32>(bytes.size()), static_cast<u32>(size), id}).append(packed, 0, size);
}

std::string end_record(const Id& id) { return raw(RecordHeader{.kind = RecordKind::End, .id = id}); }

std::optional<Record> take_record(std::string_view& rest) {
    Record record;
    if (rest.size() < sizeof record.header) return std::nullopt;
    std::memcpy(&record.header, rest.data(), sizeof record.header);
    const u64 size = sizeof record.header + u64{record.header.packed_size};
    if (rest.size() < size) return std::nullopt;
    record.bytes = rest.substr(0, size);
    rest.remove_prefix(size);
    return record;
}

}  // namespace simt::backend::recording
