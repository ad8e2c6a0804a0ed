#include "ptx/file_names.hpp"

#include <fmt/core.h>

#include "ptx/index.hpp"
#include "ptx/source_lines.hpp"

namespace simt::ptx {
namespace {

std::string escaped(std::string_view path) {
    std::string text;
    for (const char c : path) {
        const bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
        text += is_plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<u8>(c));
    }
    return text;
}

}  // namespace

std::string with_files_renamed(std::string text, const std::function<std::string(const std::string&)>& rename) {
    const Index index(std::move(text));
    std::string result;
    u32 copied = 0;
    for (const Item& item : index.items()) {
        Lexer lexer(index.text_of(item));
        if (!lexer.accept(".file")) continue;
        const auto [number, path] = parse_file(lexer);
        const std::string renamed = rename(path);
        if (renamed == path) continue;
        result.append(index.text(), copied, item.span.begin - copied);
        result += fmt::format(".file {} \"{}\"", number, escaped(renamed));
        copied = item.span.end;
    }
    return result.append(index.text(), copied);
}

}  // namespace simt::ptx
