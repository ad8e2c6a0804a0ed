#pragma once

#include <deque>
#include <unordered_map>

#include "analysis/check/check_context.hpp"
#include "analysis/check/checked_access.hpp"

namespace simt::analysis {

/// Finds accesses to shared memory that a `cp.async` may still be filling. The engine performs each copy at once, so a
/// missing wait never shows in the program's results.
class AsyncCopyCheck {
public:
    explicit AsyncCopyCheck(CheckContext& context) : context_(context) {}

    void start_block();
    void on_shared_access(const CheckedAccess& checked);
    /// Handles `cp.async.commit_group`.
    void on_commit(const engine::WarpEvent& event);
    /// Handles `cp.async.wait_group` and `wait_all`. Attaching copies to an mbarrier counts as waiting for all of them.
    void on_wait(const engine::WarpEvent& event);

private:
    struct Copy {
        Address address;
        u32 bytes;
        u64 group;
    };

    struct Thread {
        std::deque<Copy> in_flight;
        u64 committed_groups = 0;
    };

    CheckContext& context_;
    std::unordered_map<u32, Thread> threads_;
    /// The source line of the copy that is filling each word, by the word's address divided by kWordBytes.
    std::unordered_map<Address, u32> filling_;
};

}  // namespace simt::analysis
