#include "api/compilers/sources.hpp"

#include <filesystem>

#include "api/compilers/wrappers.hpp"
#include "ptx/file_names.hpp"
#include "support/files.hpp"
#include "support/shared_map.hpp"
#include "toolchain/cache/cache.hpp"
#include "toolchain/cache/digest.hpp"

namespace simt::compilers {
namespace {

namespace fs = std::filesystem;

std::string normal_path(const std::string& name) { return fs::absolute(name).lexically_normal(); }

std::string digest_of(std::string_view text) { return toolchain::Digest().add(text).text(); }

bool holds(const fs::path& path, const std::string& text) {
    std::error_code error;
    return fs::is_regular_file(path, error) && read_file(path) == text;
}

/// CuPy, for one, writes its source to a temporary file and deletes that at once.
bool is_temporary(const std::string& path) {
    std::error_code error;
    const fs::path folder = fs::temp_directory_path(error);
    return !error && path.starts_with(normal_path(folder / ""));
}

/// The copy's path depends only on the text, so a cubin in a framework's cache still finds it in a later run.
std::string saved_copy(const fs::path& original, const std::string& text) {
    constexpr std::size_t kDigits = 12;
    const std::string cache = toolchain::Cache::default_folder();
    if (cache.empty()) return original;
    const fs::path copy = fs::absolute(cache) / "sources" / digest_of(text).substr(0, kDigits) / original.filename();
    if (holds(copy, text)) return copy;
    fs::create_directories(copy.parent_path());
    replace_file(copy, text);
    return copy;
}

SharedMap<std::string, Sources>& sources_by_digest() {
    static SharedMap<std::string, Sources> sources;
    return sources;
}

}  // namespace

void Sources::add(const std::string& name, std::string_view text) { texts_[normal_path(name)] = text; }

void Sources::merge(const Sources& other) {
    for (const auto& [path, text] : other.texts_) {
        std::optional<std::string>& own = texts_.try_emplace(path, text).first->second;
        if (own != text) own.reset();
    }
}

std::string Sources::saved_for(std::string ptx) const {
    return ptx::with_files_renamed(std::move(ptx), [&](const std::string& name) {
        std::string result = name;
        attempt([&] {
            const auto found = texts_.find(normal_path(name));
            if (found == texts_.end()) return;
            const auto& [path, text] = *found;
            if (text && (is_temporary(path) || !holds(path, *text))) result = saved_copy(path, *text);
        });
        return result;
    });
}

void remember_sources(std::string_view lto_ir, const Sources& sources) {
    sources_by_digest().set(digest_of(lto_ir), sources);
}

Sources sources_of(std::string_view lto_ir) { return sources_by_digest().find(digest_of(lto_ir)).value_or(Sources()); }

}  // namespace simt::compilers
