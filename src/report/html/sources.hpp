#pragma once

#include <map>
#include <set>
#include <string>

#include "report/html/rooms.hpp"

namespace simt::report::page {

/// The files that a page names, and the lines of them that it shows.
class Sources {
public:
    /// How many lines are shown on either side of a wanted one.
    static constexpr int kContextLines = 6;

    /// The file's number and the line, or null for code that has no line.
    Json place(const SourceLocation& location);
    /// Asks for the line's text.
    void want(const SourceLocation& location);
    /// Reads the files. The wanted lines of all get their room before any of the lines around them.
    Json describe(Rooms& rooms) const;

private:
    struct File {
        std::size_t number = 0;
        std::set<int> wanted;
    };

    File& file(const std::string& path);

    std::map<std::string, File> files_;
};

}  // namespace simt::report::page
