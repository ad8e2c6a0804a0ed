// The accesses that each word of memory remembers.
#pragma once

#include <memory>

#include "analysis/check/ordering.hpp"

namespace simt::analysis {

inline constexpr u32 kWordBytes = 4;

/// One thread's access to one word. Its block follows from its time.
struct Record {
    static constexpr u32 kLastLine = (1 << 15) - 1;

    u64 time : kTimeBits = 0;
    u64 bytes : kWordBytes = 0;  ///< A bit for each.
    u64 writes : 1 = 0;
    u64 scope : 2 = 0;
    u64 observes : 1 = 0;  ///< An atomic or volatile access whose thread looked at what it found.
    u64 repeated : 1 = 0;  ///< Another thread stored the same value, in no order with it. Of a read: it polls.
    u64 line : 15 = 0;
    u64 thread : 10 = 0;
};
static_assert(sizeof(Record) == 8);

/// The records of 1,024 words. A word's second and later records lie in planes that are made when first needed.
class ShadowPage {
public:
    static constexpr u32 kWords = 1024;
    static constexpr u32 kBytes = kWords * kWordBytes;
    /// With the byte that says whether each byte was written, three make 7 times the memory touched.
    static constexpr u32 kGlobalPlanes = 3;
    static constexpr u32 kSharedPlanes = 6;

    u32 planes() const { return count_; }
    Record& at(u32 plane, u32 word) { return planes_[plane][word]; }
    Record& add_plane(u32 word) {
        planes_[count_] = std::make_unique<Record[]>(kWords);
        return at(count_++, word);
    }

private:
    u32 count_ = 0;
    std::array<std::unique_ptr<Record[]>, kSharedPlanes> planes_;
};

class ShadowMemory {
public:
    ShadowPage& page_of(Address address) {
        const u64 number = address / ShadowPage::kBytes;
        auto& [known, page] = recent_[number % recent_.size()];
        if (page == nullptr || known != number) {
            known = number;
            page = &pages_[number];
        }
        return *page;
    }

    void clear() { *this = {}; }

private:
    std::unordered_map<u64, ShadowPage> pages_;
    std::array<std::pair<u64, ShadowPage*>, 61> recent_{};
};

}  // namespace simt::analysis
