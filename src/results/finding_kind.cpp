#include "results/finding_kind.hpp"

namespace simt {

std::string_view kind_name(FindingKind kind) {
    switch (kind) {
        case FindingKind::OutOfBounds: return "out-of-bounds";
        case FindingKind::Misaligned: return "misaligned";
        case FindingKind::UseAfterFree: return "use-after-free";
        case FindingKind::InvalidPointer: return "invalid-pointer";
        case FindingKind::Uninitialized: return "uninitialized";
        case FindingKind::Race: return "race";
        case FindingKind::BarrierDivergence: return "barrier-divergence";
        case FindingKind::WarpSync: return "warp-sync";
        case FindingKind::Deadlock: return "deadlock";
        case FindingKind::ApiMisuse: return "api-misuse";
        case FindingKind::HostAccess: return "host-access";
        case FindingKind::Leak: return "leak";
    }
    return "unknown";
}

}  // namespace simt
