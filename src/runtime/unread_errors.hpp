#pragma once

#include <mutex>
#include <string_view>
#include <vector>

#include "report/collect/recorder.hpp"
#include "runtime/call_site.hpp"
#include "runtime/cuda_error.hpp"

namespace simt::runtime {

/// Refused calls of which the program has taken no notice so far. Those left at exit become findings.
class UnreadErrors {
public:
    explicit UnreadErrors(report::Recorder& recorder) : recorder_(recorder) {}

    /// `returned` says that the call gave the program its error code, which `<<<>>>` does not.
    void add(std::string_view function, const Misuse& misuse, const CallSite& site, bool returned);

    /// This thread has read `code` as its last error.
    void read(cudaError_t code);
    /// This thread has asked for the text of `code`, so it has looked at what some call returned.
    void named(cudaError_t code);

    void report();

private:
    struct Entry {
        u64 thread = 0;
        cudaError_t code = cudaSuccess;
        bool returned = false;
        Finding finding;
    };

    void forget(cudaError_t code, bool only_returned);
    void publish();

    report::Recorder& recorder_;
    std::mutex mutex_;
    std::vector<Entry> entries_;
};

}  // namespace simt::runtime
