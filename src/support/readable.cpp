#include "support/readable.hpp"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>

namespace simt {

u64 readable_bytes(const void* start, u64 limit) {
    if (start == nullptr) return 0;
    constexpr u64 kPage = 4096;  // No host has smaller pages.
    constexpr std::size_t kPagesPerCall = 256;
    const auto begin = std::bit_cast<u64>(start);
    const u64 first_page = begin / kPage * kPage;
    const u64 pages = (begin - first_page + limit + kPage - 1) / kPage;
    // One byte of each page is copied, and the copy stops at the first page that faults.
    std::array<iovec, kPagesPerCall> sources{};
    std::array<char, kPagesPerCall> bytes{};
    for (u64 done = 0; done < pages; done += kPagesPerCall) {
        const u64 count = std::min<u64>(pages - done, kPagesPerCall);
        for (u64 i = 0; i < count; ++i) sources[i] = {std::bit_cast<void*>(first_page + (done + i) * kPage), 1};
        const iovec target{bytes.data(), count};
        const long copied = syscall(SYS_process_vm_readv, getpid(), &target, 1, sources.data(), count, 0);
        if (copied < 0 && errno != EFAULT) break;
        const auto good = static_cast<u64>(std::max(copied, 0L));
        if (good < count) return std::max(first_page + (done + good) * kPage, begin) - begin;
    }
    return limit;
}

}  // namespace simt
