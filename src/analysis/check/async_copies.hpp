#pragma once

#include <deque>

#include "analysis/check/finding_log.hpp"
#include "analysis/check/target.hpp"

namespace simt::analysis {

/// Finds uses of shared memory that an asynchronous copy is still filling. The engine has made the copy already, so the
/// program's result would not show it.
class AsyncCopyCheck {
public:
    explicit AsyncCopyCheck(FindingLog& file) : log_(file) {}

    void start();
    void on_shared_access(const Target& target);
    /// For the services that commit copies, wait for them or hand them over.
    void on_builtin(const engine::WarpEvent& event);

private:
    struct Copy {
        Address address;
        u32 bytes;
        u64 group;
    };

    struct Thread {
        std::deque<Copy> copies;
        u64 groups = 0;
    };

    FindingLog& log_;
    std::unordered_map<u32, Thread> threads_;
    std::unordered_map<Address, u32> filling_;  ///< For each word, the line that copies to it.
};

}  // namespace simt::analysis
