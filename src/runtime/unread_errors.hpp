#pragma once

#include <mutex>
#include <vector>

#include "report/collect/recorder.hpp"

namespace simt::runtime {

/// Refused calls whose errors the program has ignored so far. Those that are left at exit become findings.
/// A `code` is the number by which the program knows the error, in whichever API it called.
class UnreadErrors {
public:
    explicit UnreadErrors(report::Recorder& recorder) : recorder_(recorder) {}

    /// `returned` says that the call gave the program its error code, which a `<<<>>>` launch does not.
    void add(int code, bool returned, Finding finding);

    /// This thread has read `code` as its last error.
    void read(int code);
    /// This thread has asked for the text of `code`, so it must have looked at what some call returned.
    void named(int code);

    void report();

private:
    struct Entry {
        u64 thread = 0;
        int code = 0;
        bool returned = false;
        Finding finding;
    };

    void forget(int code, bool only_returned);
    void publish();

    report::Recorder& recorder_;
    std::mutex mutex_;
    std::vector<Entry> entries_;
};

}  // namespace simt::runtime
