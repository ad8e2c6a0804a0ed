#pragma once

#include "assembler/machine_code.hpp"

namespace simt::timing {

inline constexpr u32 kLineBytes = 128;
inline constexpr u32 kSectorsPerLine = kLineBytes / device::kSectorBytes;

/// One step of a warp's trace: a Run, then an Access for each of its accesses, each followed by its Lines.
struct Entry {
    enum Kind : u64 { kRun, kAccess, kLine, kBarrier };

    u64 kind : 2 = kRun;
    u64 index : 42 = 0;  ///< Of a run, an access in it, a line in memory, or BlockTrace::barriers.
    u64 count : 14 = 0;  ///< A run's source line; an access's wavefronts; how many lanes update one word of a line.
    u64 detail : 6 = 0;  ///< An access's ir::Space; a line's sectors, with kPartly.

    /// Some sector of the line is not wholly written.
    static constexpr u64 kPartly = 1 << kSectorsPerLine;
    u32 sectors() const { return detail & (kPartly - 1); }
};

/// All that one block did which takes time.
struct BlockTrace {
    u64 block = 0;
    std::vector<std::vector<Entry>> warps;
    std::vector<u32> barriers;  ///< How many warps wait at each.
    u64 instructions = 0;       ///< In `warps`, as the PTX counts them.
    u64 entries = 0;

    void add(u32 warp, Entry entry) {
        warps[warp].push_back(entry);
        ++entries;
    }
    void add_access(const engine::WarpEvent& event, const MachineCode::Place& place, ir::Space space,
                    const device::WarpAccess& access);
};

}  // namespace simt::timing
