#include "options/suppressions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "results/finding_kind.hpp"
#include "support/failure.hpp"
#include "support/text.hpp"

namespace simt::options {
namespace {

constexpr std::string_view kKernelPrefix = "kernel=";

std::optional<FindingKind> parse_kind(std::string_view text) {
    for (const FindingKind kind : all_finding_kinds()) {
        if (text == kind_name(kind)) return kind;
    }
    return std::nullopt;
}

std::string normal(std::string_view path) { return std::filesystem::path(path).lexically_normal(); }

std::optional<SourceLocation> parse_line(std::string_view text) {
    const std::size_t colon = text.rfind(':');
    if (colon == std::string_view::npos || colon == 0) return std::nullopt;
    SourceLocation location{normal(text.substr(0, colon))};
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data() + colon + 1, end, location.line);
    if (error != std::errc{} || stop != end || location.line <= 0) return std::nullopt;
    while (location.file.starts_with("../")) location.file.erase(0, 3);
    return location;
}

/// A rule may give only the last components of a file's path.
bool is_at(const SourceLocation& location, const SourceLocation& wanted) {
    if (location.line != wanted.line) return false;
    const std::string path = normal(location.file);
    return path == wanted.file || path.ends_with('/' + wanted.file);
}

[[noreturn]] void refuse(std::string_view part) {
    std::string kinds;
    for (const FindingKind kind : all_finding_kinds()) kinds += fmt::format(" {}", kind_name(kind));
    throw Failure(Failure::Kind::Usage,
                  fmt::format("expected a kind, FILE:LINE or kernel=REGEX, not '{}'\n  the kinds:{}", part, kinds));
}

template <class Condition>
void set_once(std::optional<Condition>& condition, const Condition& value, std::string_view rule) {
    if (condition) {
        throw Failure(Failure::Kind::Usage, fmt::format("'{}' has two kinds or two lines; put '{}' between rules", rule,
                                                        Suppressions::kRuleSeparator));
    }
    condition = value;
}

}  // namespace

Suppressions::Suppressions(std::string_view rules) {
    for (const std::string_view rule : split(rules, kRuleSeparator)) rules_.push_back(parse(rule));
}

Suppressions::Rule Suppressions::parse(std::string_view text) {
    Rule rule;
    for (std::string_view rest = text; !rest.empty();) {
        // The pattern is the whole rest of the rule, because a template's name may contain commas.
        if (rest.starts_with(kKernelPrefix) && rest != kKernelPrefix) {
            rule.kernel.emplace(std::string(rest.substr(kKernelPrefix.size())));
            break;
        }
        const std::string_view part = rest.substr(0, rest.find(','));
        rest.remove_prefix(std::min(part.size() + 1, rest.size()));
        if (const auto kind = parse_kind(part)) {
            set_once(rule.kind, *kind, text);
        } else if (const auto line = parse_line(part)) {
            set_once(rule.line, *line, text);
        } else {
            refuse(part);
        }
    }
    return rule;
}

bool Suppressions::hides(const Finding& finding) {
    return !finding.ended_launch && std::ranges::any_of(rules_, [&](Rule& rule) {
        const auto is_wanted = [&](const SourceLocation& location) { return is_at(location, *rule.line); };
        return rule.kind.value_or(finding.kind) == finding.kind &&
               (!rule.line || std::ranges::any_of(finding.locations, is_wanted)) &&
               (!rule.kernel || (!finding.kernel.empty() && rule.kernel->selects(finding.kernel)));
    });
}

}  // namespace simt::options
