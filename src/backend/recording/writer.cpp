#include "backend/recording/writer.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>

#include "backend/recording/large_files.hpp"
#include "backend/recording/launch_json.hpp"
#include "support/files.hpp"

namespace simt::backend::recording {
namespace {

constexpr std::size_t kMaxUnwrittenBytes = 8 << 20;

/// Names sort in the order in which the processes began.
std::string part_name() {
    return fmt::format("{:020}-{}", std::chrono::steady_clock::now().time_since_epoch().count(), getpid());
}

}  // namespace

PartWriter::PartWriter(const std::string& folder) : path_(folder + '/' + part_name()) {}

void PartWriter::add(const CapturedLaunch& launch) {
    if (failure_) std::rethrow_exception(failure_);
    try {
        const std::string text = encode_launch(launch, [this](std::string_view bytes) { return store(bytes); });
        unwritten_ += make_record(RecordKind::Launch, id_of(text), text);
        flush();
    } catch (...) {
        failure_ = std::current_exception();  // The part may end in half a record, which nothing must follow.
        throw;
    }
}

Content PartWriter::store(std::string_view bytes) {
    if (bytes.size() > kPieceBytes) {
        std::vector<Id> pieces;
        for (u64 offset = 0; offset < bytes.size(); offset += kPieceBytes)
            pieces.push_back(store(bytes.substr(offset, kPieceBytes)).id);
        return {bytes.size(), store(bytes_of(pieces)).id};
    }
    const Id id = id_of(bytes);
    if (stored_.insert(id).second) unwritten_ += make_record(RecordKind::Data, id, bytes);
    if (unwritten_.size() > kMaxUnwrittenBytes) flush();
    return {bytes.size(), id};
}

void PartWriter::flush() {
    append_to_file(path_, unwritten_);
    unwritten_.clear();
}

Summary join_parts(const std::string& folder, const std::string& path) {
    std::vector<std::filesystem::path> parts{std::filesystem::directory_iterator(folder), {}};
    std::sort(parts.begin(), parts.end());

    NewFile file(path);
    Summary summary;
    IncrementalHash whole;
    const auto write = [&](std::string_view bytes) {
        file.write(bytes);
        whole.add(bytes);
        summary.bytes += bytes.size();
    };
    write(file_header());
    std::set<Id> stored;
    for (const std::filesystem::path& part : parts) {
        const MappedFile records(part);
        std::string_view rest = records.bytes();
        while (const std::optional<Record> record = take_record(rest)) {
            const bool is_launch = record->header.kind == RecordKind::Launch;
            if (is_launch) ++summary.launches;
            if (is_launch || stored.insert(record->header.id).second) write(record->bytes);
        }
    }
    write(end_record(whole.id()));
    if (summary.launches > 0) file.commit();
    return summary;
}

}  // namespace simt::backend::recording
