#include "toolchain/cache/cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "support/failure.hpp"
#include "support/files.hpp"
#include "support/log.hpp"
#include "toolchain/cache/digest.hpp"
#include "toolchain/launch/process.hpp"

namespace simt::toolchain {
namespace {

namespace fs = std::filesystem;

// The folder may hold the user's files too, so only files with this suffix are ever removed.
constexpr std::string_view kSuffix = ".simt-cache";

std::string checksum(const std::string& key, std::string_view value) { return Digest().add(key).add(value).text(); }

}  // namespace

Cache::Cache(std::string folder, u64 capacity) : folder_(std::move(folder)), capacity_(capacity) {}

std::string Cache::default_folder() {
    if (std::string chosen = environment_value("SIMT_CACHE_DIR"); !chosen.empty()) return chosen;
    if (const std::string base = environment_value("XDG_CACHE_HOME"); base.starts_with('/')) return base + "/simt";
    const std::string home = environment_value("HOME");
    return home.empty() ? "" : home + "/.cache/simt";
}

std::string Cache::path_of(const std::string& key) const { return folder_ + '/' + key + std::string(kSuffix); }

std::optional<std::string> Cache::load(const std::string& key) const {
    const std::string path = path_of(key);
    std::error_code error;
    if (folder_.empty() || !fs::is_regular_file(path, error)) return std::nullopt;
    try {
        std::string content = read_file(path);
        const std::string recorded = content.substr(0, key.size());
        content.erase(0, recorded.size());
        if (recorded != checksum(key, content)) return std::nullopt;
        utimensat(AT_FDCWD, path.c_str(), nullptr, 0);  // Eviction goes by the modification time.
        return content;
    } catch (const Failure&) {
        return std::nullopt;
    }
}

void Cache::store(const std::string& key, const std::string& value) const {
    if (folder_.empty()) return;
    try {
        fs::create_directories(folder_);
        replace_file(path_of(key), checksum(key, value) + value);
        evict();
    } catch (const std::runtime_error& error) {
        log::debug(error.what());
    }
}

void Cache::evict() const {
    struct Entry {
        fs::file_time_type used;
        u64 size;
        fs::path path;
    };
    std::vector<Entry> entries;
    u64 total = 0;
    for (const fs::directory_entry& file : fs::directory_iterator(folder_)) {
        if (!file.path().native().ends_with(kSuffix)) continue;
        std::error_code gone;
        Entry entry{file.last_write_time(gone), file.file_size(gone), file.path()};
        if (gone) continue;
        total += entry.size;
        entries.push_back(std::move(entry));
    }
    std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) { return a.used < b.used; });
    for (auto oldest = entries.begin(); total > capacity_; ++oldest) {
        std::error_code ignored;
        fs::remove(oldest->path, ignored);
        total -= oldest->size;
    }
}

}  // namespace simt::toolchain
