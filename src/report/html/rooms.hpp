// What keeps the page small. docs/page.md lists these limits.
#pragma once

#include "report/html/json_text.hpp"
#include "support/text.hpp"

namespace simt::report::page {

/// The bytes that one kind of thing may fill. It counts what it turns away.
class Room {
public:
    /// What was turned away is named as `lead`, a count and `noun`.
    Room(std::size_t kilobytes, const char* lead, const char* noun)
        : bytes_(kilobytes * 1000), lead_(lead), noun_(noun) {}

    bool takes(const Json& value) {
        const std::size_t size = value.text().size() + 1;
        if (size > bytes_) {
            ++refused_;
            return false;
        }
        bytes_ -= size;
        return true;
    }

    void push_if_room(Json& list, const Json& item) {
        if (takes(item)) list.push(item);
    }

    void push_omission(Json& list) const {
        if (refused_ > 0) list.push(lead_ + counted(refused_, noun_));
    }

private:
    std::size_t bytes_;
    const char* lead_;
    const char* noun_;
    u64 refused_ = 0;
};

/// Each part has its own, so that none crowds out another.
struct Rooms {
    Room failures{50, "", "failure"};
    Room findings{250, "", "finding"};
    Room comparisons{500, "", "compared launch record"};
    Room profiles{10000, "the profile of ", "kernel"};
    Room launches{50, "", "launch table row"};
    Room kernels{3000, "", "kernel"};
    Room ptx{1500, "the PTX of ", "line"};
    Room timelines{2000, "the warp's steps in ", "kernel"};
    Room files{250, "the name and text of ", "source file"};
    Room source{2000, "the text of ", "source line"};
    Room notes{50, "", "note"};

    Json omissions() const {
        Json list = Json::array();
        for (const Room* room : {&failures, &findings, &comparisons, &profiles, &launches, &kernels, &ptx, &timelines,
                                 &files, &source, &notes}) {
            room->push_omission(list);
        }
        return list;
    }
};

}  // namespace simt::report::page
