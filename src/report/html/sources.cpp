#include "report/html/sources.hpp"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "report/html/source_lines.hpp"

namespace simt::report::page {
namespace {

std::string shown_path(const std::string& path) {
    std::error_code error;
    const std::string here = std::filesystem::current_path(error).string() + '/';
    const std::string normal = std::filesystem::path(path).lexically_normal();
    return !error && normal.starts_with(here) ? normal.substr(here.size()) : normal;
}

}  // namespace

Sources::File& Sources::file(const std::string& path) {
    return files_.try_emplace(path, File{files_.size()}).first->second;
}

Json Sources::place(const SourceLocation& location) {
    if (location.file.empty()) return {};
    return Json::object({{"file", file(location.file).number}, {"line", location.line}});
}

void Sources::want(const SourceLocation& location) {
    if (!location.file.empty()) file(location.file).wanted.insert(location.line);
}

Json Sources::describe(SizeBudgets& budgets) const {
    struct Excerpt {
        Json file;
        std::map<int, std::string> context;
        Json lines = Json::array();
    };
    // Files are numbered in order of first mention, so the most important ones get their budget first.
    std::vector<const std::pair<const std::string, File>*> by_number(files_.size());
    for (const auto& entry : files_) by_number[entry.second.number] = &entry;

    std::vector<Excerpt> excerpts;
    for (const auto* entry : by_number) {
        const auto& [path, known] = *entry;
        if (known.wanted.empty()) continue;
        SourceLines source = read_source_lines(path, known.wanted, kContextLines);
        Excerpt excerpt{
            Json::object({{"number", known.number}, {"name", shown_path(path)}, {"trouble", source.why_missing}}),
            std::move(source.text)};
        if (!budgets.files.try_charge(excerpt.file)) continue;
        for (const int number : known.wanted) {
            const auto line = excerpt.context.extract(number);
            if (line) budgets.source.push_if_it_fits(excerpt.lines, Json::array({number, line.mapped()}));
        }
        excerpts.push_back(std::move(excerpt));
    }

    Json list = Json::array();
    for (auto& [description, context, lines] : excerpts) {
        for (const auto& [number, text] : context) budgets.source.push_if_it_fits(lines, Json::array({number, text}));
        description.add("lines", lines);
        list.push(description);
    }
    return list;
}

}  // namespace simt::report::page
