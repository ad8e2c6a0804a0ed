// The binary format of a recording, as docs/recordings.md describes them.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "support/types.hpp"

struct XXH3_state_s;

namespace simt::backend::recording {

inline constexpr std::string_view kMagic = "\x89SIMT\r\n\x1a";
inline constexpr u32 kVersion = 1;
inline constexpr std::size_t kHeaderBytes = kMagic.size() + sizeof kVersion;

/// Longer content is cut into pieces of this size.
inline constexpr u64 kPieceBytes = 64 << 10;
inline constexpr u64 kMaxRecordBytes = 16 << 20;

/// Thrown for anything that a valid recording cannot hold. The reader adds the file's name to the message.
class CorruptData : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Data is identified by its 128-bit XXH3 hash, most significant byte first.
using Id = std::array<u8, 16>;

Id id_of(std::string_view bytes);

/// Computes the id of bytes that arrive in pieces.
class IncrementalHash {
public:
    IncrementalHash();
    void add(std::string_view bytes);
    Id id() const;

private:
    std::shared_ptr<XXH3_state_s> state_;
};

/// A reference to bytes of any length, which Data records hold.
struct Content {
    u64 size = 0;
    Id id{};
};

enum class RecordKind : u32 { Data = 1, Launch = 2, End = 3 };

struct RecordHeader {
    RecordKind kind;
    u32 size = 0;
    u32 packed_size = 0;
    Id id{};
};
static_assert(sizeof(RecordHeader) == 28);

struct Record {
    RecordHeader header;
    std::string_view bytes;  ///< As in the file, with the header.

    /// Decompresses the record's `header.size` bytes. Throws CorruptData.
    void unpack(char* to) const;
};

std::string file_header();
/// `id` is the hash of `bytes`.
std::string make_record(RecordKind kind, const Id& id, std::string_view bytes);
/// `id` is the hash of all that comes before this record in the file.
std::string end_record(const Id& id);

/// Removes the first record from `rest` and returns it, or returns nothing if it is incomplete.
std::optional<Record> take_record(std::string_view& rest);

template <class Contiguous>
std::string_view bytes_of(const Contiguous& values) {
    return {reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes()};
}

}  // namespace simt::backend::recording
