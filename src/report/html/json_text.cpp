#include "report/html/json_text.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "support/text.hpp"

namespace simt::report::page {
namespace {

constexpr std::size_t kLongestString = 4000;

}  // namespace

Json::Json(std::string_view string) {
    const nlohmann::json value = shortened(string, kLongestString);
    for (const char c : value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)) {
        text_ += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
    }
}

Json Json::object(Members members) {
    Json result;
    result.text_ = "{}";
    for (const auto& [key, value] : members) result.add(key, value);
    return result;
}

Json Json::array(std::initializer_list<Json> items) {
    Json result;
    result.text_ = "[]";
    for (const Json& item : items) result.push(item);
    return result;
}

void Json::add(std::string_view key, const Json& value) { append('"' + std::string(key) + "\":" + value.text_); }

void Json::push(const Json& item) { append(item.text_); }

void Json::append(std::string_view entry) {
    const char bracket = text_.back();
    text_.pop_back();
    if (text_.size() > 1) text_ += ',';
    text_ += entry;
    text_ += bracket;
}

std::string shortened(std::string_view text, std::size_t max_bytes) {
    if (text.size() <= max_bytes) return std::string(text);
    std::size_t end = max_bytes;
    while (end > 0 && (text[end] & 0xc0) == 0x80) --end;
    return fmt::format("{}… [{}]", text.substr(0, end), counted(text.size() - end, "more byte"));
}

}  // namespace simt::report::page
