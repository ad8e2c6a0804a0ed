#pragma once

#include <map>
#include <set>
#include <string>

#include "report/html/size_budget.hpp"

namespace simt::report::page {

/// Collects the source files that a page names, and the lines of them that it shows.
class Sources {
public:
    /// How many lines are shown on either side of a wanted one.
    static constexpr int kContextLines = 6;

    /// Refers to a location by file number and line. Returns null for code that has no line information.
    Json place(const SourceLocation& location);
    /// Asks for the text of this line to be put on the page.
    void want(const SourceLocation& location);
    /// Reads the files. The wanted lines of every file are charged to the budget before any context lines are.
    Json describe(SizeBudgets& budgets) const;

private:
    struct File {
        std::size_t number = 0;
        std::set<int> wanted;
    };

    File& file(const std::string& path);

    std::map<std::string, File> files_;
};

}  // namespace simt::report::page
