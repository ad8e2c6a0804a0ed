// What a kernel's counters and samples mean, in words. The terminal and the page both show these.
// All text is plain UTF-8 that may hold users' names: whoever shows it makes it safe.
#pragma once

#include <string>
#include <vector>

#include "report/collect/kernel_trace.hpp"
#include "report/collect/run_report.hpp"

namespace simt::report {

enum class ProblemKind { BankConflicts, Uncoalesced, Divergence, PartialWarps };

struct Problem {
    ProblemKind kind = ProblemKind::BankConflicts;
    SourceLocation location;  ///< That of one of the kernel's lines. Empty for PartialWarps.
    u64 waste = 0;            ///< For ranking: the wavefronts, sectors or warp instructions beyond the ideal.
    std::string title;        ///< "bank conflicts"
    std::string cost;         ///< "32 wavefronts per shared load, ideal 1"
    std::string cause;        ///< "lanes are 128 bytes apart, so all 32 fall in bank 0"
    std::string remedy;       ///< "pad each row of `tile` by one element". Empty if none follows.
};

struct Diagnosis {
    /// Costliest first; a line may have several. Waste that is too small to matter is not among them.
    std::vector<Problem> problems;
    /// The kernel's figures in a few words: "no bank conflicts, coalesced, no divergence".
    std::string summary;
};

Diagnosis diagnose(const KernelTrace& kernel);

/// "3 launches, grid 64x64, block 32x8"
std::string describe_launches(const KernelTrace& kernel);

/// Sentences to show once, below all kernels: selects and -G, where machine code may differ, what was left out.
std::vector<std::string> trace_notes(const RunReport& report);

}  // namespace simt::report
