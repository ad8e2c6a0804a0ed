#pragma once

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "timing/block_trace.hpp"

namespace simt::timing {

/// Spreads any stride of numbers evenly, as a GPU's address hashes do.
inline u64 spread(u64 number, u64 buckets) {
    number *= 0x9e3779b97f4a7c15;
    return ((number ^ number >> 29) * 0xbf58476d1ce4e5b9 >> 32) * buckets >> 32;
}

/// Something that serves one request after another.
struct Server {
    Cycles free = 0;
    Cycles busy = 0;

    /// Returns how long the request waits.
    Cycles book(Cycles now, Cycles cost) {
        const Cycles start = std::max(now, free);
        free = start + cost;
        busy += cost;
        return start - now;
    }
};

/// Lines of four sectors, the least recently used making way. It holds no data.
class Cache {
public:
    struct Line {
        u64 tag : 56;
        u64 valid : kSectorsPerLine;
        u64 dirty : kSectorsPerLine;
        Cycles filled;  ///< When its last sector to be fetched arrives.
    };

    explicit Cache(f64 bytes) : sets_(std::max<u64>(static_cast<u64>(bytes) / kLineBytes / kWays, 1)) {}

    /// Takes the line in, empty, if it is not there.
    Line& at(u64 number) {
        // A short launch touches few pages of a large cache, and calloc commits no others.
        if (!lines_) lines_.reset(static_cast<Line*>(std::calloc(sets_ * kWays, sizeof(Line))));
        if (!lines_) throw std::bad_alloc();
        Line* const set = lines_.get() + (number + spread(number / sets_, sets_)) % sets_ * kWays;
        Line* const found =
            std::find_if(set, set + kWays - 1, [&](const Line& line) { return line.tag == number + 1; });
        const Line line = found->tag == number + 1 ? *found : Line{number + 1, 0, 0, 0};
        std::copy_backward(set, found, found + 1);
        return *set = line;
    }

private:
    static constexpr u64 kWays = 8;

    struct Free {
        void operator()(Line* lines) const { std::free(lines); }
    };

    u64 sets_;
    std::unique_ptr<Line, Free> lines_;
};

}  // namespace simt::timing
