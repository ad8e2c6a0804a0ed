#pragma once

#include <optional>
#include <string>
#include <vector>

#include "options/kernel_filter.hpp"
#include "simt/values.hpp"

namespace simt::options {

/// Decides which findings `--suppress` hides. Not thread-safe.
class Suppressions {
public:
    static constexpr char kRuleSeparator = ';';

    /// docs/command.md gives the syntax of the rules. Throws a Failure if one is malformed.
    explicit Suppressions(std::string_view rules);

    /// A finding that ended its launch is never hidden.
    bool hides(const Finding& finding);

private:
    /// A rule hides a finding that meets all of its conditions.
    struct Rule {
        std::optional<FindingKind> kind;
        std::optional<SourceLocation> line;
        std::optional<KernelFilter> kernel;
    };

    static Rule parse(std::string_view text);

    std::vector<Rule> rules_;
};

}  // namespace simt::options
