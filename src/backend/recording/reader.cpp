#include "backend/recording/reader.hpp"

#include <fmt/core.h>

#include <cstring>

#include "support/failure.hpp"

namespace simt::backend::recording {

bool looks_like_recording(const std::string& path) try {
    return MappedFile(path).bytes().starts_with(kMagic);
} catch (const Failure&) {
    return false;
}

Reader::Reader(std::string path) : path_(std::move(path)), file_(path_) {
    for (std::string_view rest = checked_records(); !rest.empty();) {
        const std::optional<Record> record = take_record(rest);
        if (!record || record->header.size > kMaxRecordBytes) refuse("is damaged: a record has the wrong size");
        switch (record->header.kind) {
            case RecordKind::Data: data_.emplace(record->header.id, *record); break;
            case RecordKind::Launch: launches_.push_back(*record); break;
            default: refuse("is damaged: a record is of no known kind");
        }
    }
    if (launches_.empty()) refuse("holds no launch");
    for (std::size_t i = 0; i < launches_.size(); ++i) launch_without_memory(i);
}

/// Verifies the header and the checksum, and returns what lies between the header and the end record.
std::string_view Reader::checked_records() const {
    const std::string_view bytes = file_.bytes();
    if (bytes.empty()) refuse("is empty");
    if (!kMagic.starts_with(bytes.substr(0, kMagic.size()))) refuse("is not a recording that `simt record` made");
    if (bytes.size() < kHeaderBytes + sizeof(RecordHeader)) refuse("is cut short");

    u32 version = 0;
    std::memcpy(&version, bytes.data() + kMagic.size(), sizeof version);
    if (version > kVersion) {
        refuse(fmt::format("has format version {}, and this simt reads up to version {}\n  replay it with a newer simt",
                           version, kVersion));
    }
    const std::string_view body = bytes.substr(0, bytes.size() - sizeof(RecordHeader));
#ifndef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION  // No mutation would get past the checksum.
    const std::string expected_end = end_record(id_of(body));
    if (!bytes.substr(body.size()).starts_with(expected_end.substr(0, offsetof(RecordHeader, id)))) {
        refuse("is cut short, or its end was altered");
    }
    if (!bytes.ends_with(expected_end) || version == 0) refuse("is damaged: it does not match its checksum");
#endif
    return body.substr(kHeaderBytes);
}

CapturedLaunch Reader::decode(const Record& record, LaunchDecoder::Memory memory) try {
    std::string text(record.header.size, '\0');
    record.unpack(text.data());
    return decoder_.decode(text, memory);
} catch (const CorruptData& damage) {
    refuse(fmt::format("is damaged: {}", damage.what()));
} catch (const std::bad_alloc&) {
    refuse("holds a launch that needs more memory than this machine has");
}

void Reader::refuse(const std::string& reason) const {
    throw Failure(Failure::Kind::Usage, fmt::format("'{}' {}", path_, reason));
}

std::vector<Content> Reader::pieces_of(const Content& content) const {
    const u64 count = (content.size + kPieceBytes - 1) / kPieceBytes;
    const Content list{count * sizeof(Id), content.id};
    check(list);
    std::vector<Id> ids(count);
    load(list, reinterpret_cast<char*>(ids.data()));
    std::vector<Content> pieces;
    for (u64 i = 0; i < count; ++i) pieces.push_back({std::min(kPieceBytes, content.size - i * kPieceBytes), ids[i]});
    return pieces;
}

void Reader::check(const Content& content) const {
    if (content.size <= kPieceBytes) {
        const auto found = data_.find(content.id);
        if (found == data_.end() || found->second.header.size != content.size) throw CorruptData("data is missing");
    } else if (!checked_.contains({content.size, content.id})) {
        for (const Content& piece : pieces_of(content)) check(piece);
        checked_.emplace(content.size, content.id);
    }
}

void Reader::load(const Content& content, char* to) const {
    if (content.size <= kPieceBytes) return data_.at(content.id).unpack(to);
    for (const Content& piece : pieces_of(content)) {
        load(piece, to);
        to += piece.size;
    }
}

}  // namespace simt::backend::recording
