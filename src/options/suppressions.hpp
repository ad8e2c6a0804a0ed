#pragma once

#include <optional>
#include <string>
#include <vector>

#include "options/kernel_filter.hpp"
#include "simt/values.hpp"

namespace simt::options {

/// The findings that `--suppress` hides. Not thread-safe.
class Suppressions {
public:
    static constexpr char kRuleSeparator = ';';

    /// Rules as docs/command.md gives them. Throws a Failure if one is malformed.
    explicit Suppressions(std::string_view rules);

    /// Never true of a finding that ended its launch.
    bool hides(const Finding& finding);

private:
    /// All that is given must hold.
    struct Rule {
        std::optional<FindingKind> kind;
        std::optional<SourceLocation> line;
        std::optional<KernelFilter> kernel;
    };

    static Rule parse(std::string_view text);

    std::vector<Rule> rules_;
};

}  // namespace simt::options
