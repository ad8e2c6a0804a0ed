#include "toolchain/cache/inputs.hpp"

#include <filesystem>
#include <set>

#include "support/failure.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/cache/digest.hpp"

namespace simt::toolchain {
namespace {

namespace fs = std::filesystem;

using Names = std::set<std::string, std::less<>>;

/// A new header that shadows another is noticed if the name in the #include has at most this many folders.
constexpr int kMaxIncludeDepth = 4;

std::string unescape_c_string(std::string_view text) {
    std::string result;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const auto is_octal = [&](std::size_t at) { return at < text.size() && text[at] >= '0' && text[at] <= '7'; };
        if (text[i] != '\\' || i + 1 == text.size()) {
            result += text[i];
        } else if (is_octal(i + 1) && is_octal(i + 2) && is_octal(i + 3)) {
            result += static_cast<char>(std::stoi(std::string(text.substr(i + 1, 3)), nullptr, 8));
            i += 3;
        } else {
            ++i;
            result += text[i] == 'n' ? '\n' : text[i] == 't' ? '\t' : text[i];
        }
    }
    return result;
}

std::string escape_for_make(std::string_view path) {
    std::string result;
    for (const char c : path) {
        if (c == ' ' || c == '#') result += '\\';
        if (c == '$') result += '$';
        result += c;
    }
    return result;
}

void add_components(Names& names, std::string_view path) {
    for (const std::string_view name : split(path, '/')) {
        if (!names.contains(name)) names.emplace(name);
    }
}

/// A file that `__has_include` did not find was never read, but the build must be repeated if it appears.
void add_probed_names(Names& names, std::string_view source) {
    constexpr std::string_view kProbe = "__has_include";
    for (std::size_t at = source.find(kProbe); at != std::string_view::npos; at = source.find(kProbe, at + 1)) {
        const std::string_view call = source.substr(at, source.find_first_of(")\n", at) - at);
        const std::size_t open = call.find_first_of("<\"");
        if (open != std::string_view::npos)
            add_components(names, call.substr(open + 1, call.find_last_of(">\"") - open - 1));
    }
}

/// Collects the files under `folder` that an #include might find: those whose relative path is made of `names` alone.
void find_candidates(const fs::path& folder, const Names& names, int depth, Names& candidates) {
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
        if (!names.contains(entry->path().filename().native())) continue;
        std::error_code ignored;
        if (!entry->is_directory(ignored)) {
            candidates.insert(entry->path());
        } else if (depth < kMaxIncludeDepth) {
            find_candidates(entry->path(), names, depth + 1, candidates);
        }
    }
}

bool belongs_to_the_system(std::string_view path) {
    return path.starts_with("/usr/") || path.starts_with("/lib") || path.starts_with("/bin/");
}

}  // namespace

Arguments files_in_line_markers(std::string_view text) {
    Names files;
    for (const std::string_view line : split(text, '\n')) {
        const std::size_t open = line.find('"');
        const std::size_t close = line.rfind('"');
        if (!line.starts_with("# ") || open == close || !line.substr(close + 1).starts_with(" 1")) continue;
        if (line[open + 1] != '<') files.insert(unescape_c_string(line.substr(open + 1, close - open - 1)));
    }
    return {files.begin(), files.end()};
}

Arguments files_in_make_rule(std::string_view text) {
    Arguments files(1);
    for (std::size_t i = text.find(':') + 1; i < text.size(); ++i) {
        const std::string_view pair = text.substr(i, 2);
        if (pair == "\\ " || pair == "\\#" || pair == "$$") {
            files.back() += text[++i];
        } else if (pair == "\\\n" || text[i] == ' ' || text[i] == '\n') {
            files.emplace_back();
        } else {
            files.back() += text[i];
        }
    }
    std::erase(files, "");
    return files;
}

std::string make_rule(const std::string& target, const Arguments& prerequisites) {
    std::string rule = escape_for_make(target) + ':';
    for (const std::string& file : prerequisites) rule += " \\\n  " + escape_for_make(file);
    return rule + '\n';
}

std::optional<std::string> fingerprint(const Arguments& files, const Arguments& search_dirs) {
    Digest digest;
    Names names;
    Names folders(search_dirs.begin(), search_dirs.end());
    for (const std::string& file : files) {
        std::string content;
        try {
            content = read_file(file);
        } catch (const Failure&) {
            return std::nullopt;
        }
        digest.add(file).add(content);
        add_components(names, file);
        if (belongs_to_the_system(file)) continue;
        add_probed_names(names, content);
        folders.insert(fs::absolute(file).parent_path());
    }
    Names candidates;
    for (const std::string& folder : folders) find_candidates(folder, names, 0, candidates);
    for (const std::string& candidate : candidates) digest.add(candidate);
    return digest.text();
}

}  // namespace simt::toolchain
