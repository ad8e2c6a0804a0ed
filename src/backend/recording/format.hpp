// The bytes of a recording, as docs/recordings.md describes them.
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
inline constexpr u64 kMostRecordBytes = 16 << 20;

/// What a recording should not hold. The reader adds the file's name.
class Damage : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// XXH3's 128 bits, most significant byte first.
using Id = std::array<u8, 16>;

Id id_of(std::string_view bytes);

/// The id of bytes that come a part at a time.
class RunningId {
public:
    RunningId();
    void add(std::string_view bytes);
    Id id() const;

private:
    std::shared_ptr<XXH3_state_s> state_;
};

/// Bytes of any length, kept in Data records.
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

    /// Writes its `header.size` bytes. Throws Damage.
    void unpack(char* to) const;
};

std::string file_header();
/// `id` is that of `bytes`.
std::string make_record(RecordKind kind, const Id& id, std::string_view bytes);
/// `id` is that of all that comes before in the file.
std::string end_record(const Id& id);

/// Takes the first record off `rest`. Nothing if it is not all there.
std::optional<Record> take_record(std::string_view& rest);

template <class Contiguous>
std::string_view bytes_of(const Contiguous& values) {
    return {reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes()};
}

}  // namespace simt::backend::recording
