#pragma once

#include <set>

#include "backend/recording/large_files.hpp"
#include "backend/recording/launch_json.hpp"

namespace simt::backend::recording {

/// Whether the file begins as a recording does.
bool looks_like_recording(const std::string& path);

/// Reads the launches of a recording, one at a time.
class Reader final : ContentSource {
public:
    /// Checks the whole file. Throws a Failure that names it if it is truncated, corrupt, too new or not a recording.
    explicit Reader(std::string path);

    std::size_t launch_count() const { return launches_.size(); }
    /// Throws a Failure.
    CapturedLaunch launch(std::size_t index) { return decode(launches_[index], LaunchDecoder::Memory::Load); }
    CapturedLaunch launch_without_memory(std::size_t index) {
        return decode(launches_[index], LaunchDecoder::Memory::OnlyCheck);
    }

private:
    std::string_view checked_records() const;
    CapturedLaunch decode(const Record& record, LaunchDecoder::Memory memory);
    [[noreturn]] void refuse(const std::string& reason) const;

    void check(const Content& content) const override;
    void load(const Content& content, char* to) const override;
    std::vector<Content> pieces_of(const Content& content) const;

    const std::string path_;
    const MappedFile file_;
    std::map<Id, Record> data_;
    std::vector<Record> launches_;
    mutable std::set<std::pair<u64, Id>> checked_;
    LaunchDecoder decoder_{*this};
};

}  // namespace simt::backend::recording
